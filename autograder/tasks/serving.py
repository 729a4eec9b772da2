"""Serve the marking desk to this computer only, and only to a page that has its token."""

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
from autograder.tasks.problem_set import republish

_LARGEST_REQUEST = 2**20
#: The results are written when the marker pauses this long, since a mark cannot be stored while they are.
_PAUSE_SECONDS = 1.0
_RETRY_SECONDS = 5.0
#: The methods of `Desk` that the page may call.
_READING_ACTIONS = ("overview", "answer", "notebook", "version", "find")
_CHANGING_ACTIONS = ("save", "rubric", "settle", "unsettle")
#: A file in the course's .mlr folder that sends the browser on to the desk.
_REDIRECT_FILE = "desk.html"


class _Writer:
    """Makes one change at a time, off the thread that serves answers, and publishes in the pauses."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.thread = ThreadPoolExecutor(1)
        self.timer: asyncio.TimerHandle | None = None

    async def change(self, action: Callable[..., Any], *arguments: Any) -> Any:
        self.publish_in(_PAUSE_SECONDS)
        return await asyncio.wrap_future(self.thread.submit(action, *arguments))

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
        self.writer = writer
        self.token = token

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
        try:
            self.reply(200, await self._ask_desk(action, request))
        except Refused as refusal:
            self.reply(409, {"error": str(refusal)})
        except (CourseError, OSError) as problem:
            self.reply(503, {"error": str(problem)})

    async def _ask_desk(self, action: str, request: dict[str, Any]) -> Any:
        desk = self.writer.desk
        if action == "version" and desk.has_source_changed():
            await self.writer.change(desk.record_outside_changes)
        method = getattr(desk, action)
        if action in _CHANGING_ACTIONS:
            return await self.writer.change(method, request)
        return method(request)


def serve(desk: Desk, on_ready: Callable[[str], None]) -> None:
    """Returns when the user stops it. `on_ready` is given the address."""
    writer = _Writer(desk)
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(_serve(writer, on_ready))
    finally:
        writer.thread.shutdown()
        (desk.course.records / _REDIRECT_FILE).unlink(missing_ok=True)


async def _serve(writer: _Writer, on_ready: Callable[[str], None]) -> None:
    token = secrets.token_hex(24)
    stop = asyncio.Event()
    handler_arguments = {"writer": writer, "token": token}
    actions = "|".join([*_READING_ACTIONS, *_CHANGING_ACTIONS])
    routes = [("/", _Page, handler_arguments), (f"/api/({actions})", _Api, handler_arguments)]
    application = web.Application()
    application.add_handlers(r"(127\.0\.0\.1|localhost)", routes)  # type: ignore[arg-type]
    logging.getLogger("tornado.access").disabled = True  # it would print the token
    sockets = netutil.bind_sockets(0, "127.0.0.1")
    httpserver.HTTPServer(application, max_body_size=_LARGEST_REQUEST).add_sockets(sockets)
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    port = sockets[0].getsockname()[1]
    address = f"http://127.0.0.1:{port}/?token={token}"
    on_ready(address)
    _open_browser(writer.desk, address)
    writer.publish_in(3 * _PAUSE_SECONDS)  # an earlier desk may have been killed before it published
    await stop.wait()


def _open_browser(desk: Desk, address: str) -> None:
    """Pass the address in a private file, since other users of the computer can read a command's arguments."""
    path = desk.course.records / _REDIRECT_FILE
    path.unlink(missing_ok=True)
    path.touch(0o600)
    path.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">', encoding="utf-8")
    threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
