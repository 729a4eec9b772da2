"""The marking page as one file, which fetches nothing but the desk's own answers."""

import base64
import hashlib
from pathlib import Path
from typing import Any

from autograder.storage.encoding import to_json

_STATIC = Path(__file__).with_name("static")
_SCRIPTS = ("stores.js", "saving.js", "view.js", "keys.js", "desk.js")


def marking_page(packet: dict[str, Any] | None = None) -> str:
    """With no `packet`, the page asks the server that it came from."""
    script = "\n".join(map(_text, _SCRIPTS))
    signature = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{signature}'"
    parts = {
        "policy": policy if packet else f"{policy}; connect-src 'self'",
        "style": _text("desk.css"),
        "script": script,
        "packet": to_json(packet).replace("<", r"\u003c"),
    }
    return _text("desk.html").format(**parts)


def _text(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
