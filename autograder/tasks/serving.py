"""Serve the marking desk to this computer alone, behind a token."""

import asyncio
import html
import json
import logging
import secrets
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from tornado import httpserver, netutil, web

from autograder.common.errors import CourseError
from autograder.marking.page import marking_page
from autograder.storage.encoding import to_json
from autograder.tasks.desk import Desk, Refused
from autograder.tasks.term import republish

_LARGEST_REQUEST = 2**20
#: The results are written when the marker pauses this long, since a mark cannot be stored while they are.
_PAUSE_SECONDS, _RETRY_SECONDS = 1.0, 5.0


class _Writer:
    """Makes one change at a time, off the thread that serves answers, and publishes in the pauses."""

    def __init__(self, desk: Desk) -> None:
        self.desk, self.thread = desk, ThreadPoolExecutor(1)
        self.timer: asyncio.TimerHandle | None = None

    async def change(self, action: Callable[[Any], Any], request: Any) -> Any:
        self.publish_in(_PAUSE_SECONDS)
        return await asyncio.wrap_future(self.thread.submit(action, request))

    def publish_in(self, seconds: float) -> None:
        if self.timer:
            self.timer.cancel()
        loop = asyncio.get_running_loop()
        self.timer = loop.call_later(seconds, self.thread.submit, self._publish, loop)

    def _publish(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            republish(self.desk.course, self.desk.name)
        except (CourseError, OSError):  # another command, or a spreadsheet, holds a file
            loop.call_soon_threadsafe(self.publish_in, _RETRY_SECONDS)


class _Handler(web.RequestHandler):
    def initialize(self, writer: _Writer, token: str) -> None:
        self.writer, self.token = writer, token

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("X-Frame-Options", "DENY")

    def has_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self.token.encode())

    def reply(self, status: int, data: Any) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "application/json")
        self.finish(to_json(data))


class _Page(_Handler):
    def get(self) -> None:
        if self.has_token(self.get_query_argument("token", "")):
            self.finish(marking_page())
        else:
            self.set_status(403)
            self.finish("Open the whole address that <code>mlr mark</code> printed. It is new each time.")


class _Api(_Handler):
    async def post(self, action: str) -> None:
        if not self.has_token(self.request.headers.get("Authorization", "").removeprefix("Bearer ")):
            return self.reply(403, {"error": "The desk has been restarted. Open the address that it printed."})
        try:
            request = dict(json.loads(self.request.body))
        except (ValueError, TypeError, RecursionError):
            return self.reply(400, {"error": "The request cannot be read."})
        method = getattr(self.writer.desk, action)
        try:
            if action == "version" and self.writer.desk.has_source_changed():
                await self.writer.change(self.writer.desk.take_up, request)
            is_change = action in ("save", "rubric", "settle", "unsettle")
            self.reply(200, await self.writer.change(method, request) if is_change else method(request))
        except Refused as refusal:
            self.reply(409, {"error": str(refusal)})
        except (CourseError, OSError) as problem:
            self.reply(503, {"error": str(problem)})


def serve(desk: Desk, on_ready: Callable[[str], None]) -> None:
    """Returns when the user stops it. `on_ready` is given the address."""
    writer = _Writer(desk)
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(_serve(writer, on_ready))
    finally:
        writer.thread.shutdown()
        (desk.course.records / "desk.html").unlink(missing_ok=True)


async def _serve(writer: _Writer, on_ready: Callable[[str], None]) -> None:
    token, stop = secrets.token_hex(24), asyncio.Event()
    given = {"writer": writer, "token": token}
    routes = [
        ("/", _Page, given),
        ("/api/(overview|answer|notebook|save|rubric|version|find|settle|unsettle)", _Api, given),
    ]
    application = web.Application()
    application.add_handlers(r"(127\.0\.0\.1|localhost)", routes)  # type: ignore[arg-type]
    logging.getLogger("tornado.access").disabled = True  # it would print the token
    sockets = netutil.bind_sockets(0, "127.0.0.1")
    httpserver.HTTPServer(application, max_body_size=_LARGEST_REQUEST).add_sockets(sockets)
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    address = f"http://127.0.0.1:{sockets[0].getsockname()[1]}/?token={token}"
    on_ready(address)
    _open_browser(writer.desk, address)
    writer.publish_in(3 * _PAUSE_SECONDS)  # whatever a desk that was killed left unpublished
    await stop.wait()


def _open_browser(desk: Desk, address: str) -> None:
    """Through a private file, since other users of the computer can read a command's arguments."""
    path = desk.course.records / "desk.html"
    path.unlink(missing_ok=True)
    path.touch(0o600)
    path.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">', encoding="utf-8")
    threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
