"""The marking page as one file, which fetches nothing but the desk's own answers.

A browser will not load JavaScript modules from files beside a `file://` page. So each module in `static/` is written
into the page as a `data:` URL, and an import map gives it its name.
"""

import base64
import json
import re
import secrets
from pathlib import Path
from typing import Any

from autograder.storage.encoding import to_json

_STATIC = Path(__file__).with_name("static")
_RELATIVE_IMPORT = re.compile(r'from "\./([\w-]+\.js)";')


def marking_page(packet: dict[str, Any] | None = None) -> str:
    """The HTML of a packet or, with no `packet`, of the desk, which asks the server that it came from for answers."""
    # Only the scripts that have the nonce run, with the modules that they import. It is new for each page, so nothing
    # that a student wrote can contain it. Hashes would not do: WebKit does not accept them for imported modules.
    nonce = secrets.token_hex(16)
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'nonce-{nonce}'"
    if not packet:
        policy += "; connect-src 'self'"
    modules = {path.name: _as_data_url(path) for path in sorted(_STATIC.glob("*.js"))}
    return _read("desk.html").format(
        policy=policy,
        nonce=nonce,
        style=_read("desk.css"),
        import_map=json.dumps({"imports": modules}),
        packet=to_json(packet).replace("<", r"\u003c"),
    )


def _as_data_url(module: Path) -> str:
    # A data: URL has no folder, so "./view.js" becomes "view.js", which is its name in the import map.
    code = _RELATIVE_IMPORT.sub(r'from "\1";', _read(module.name))
    code += f"//# sourceURL={module.name}\n"  # its name in the browser's error messages
    return f"data:text/javascript;base64,{base64.b64encode(code.encode()).decode()}"


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
