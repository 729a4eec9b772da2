"""A Jupyter server extension for `mlr mark`, which turns off two of Formgrader's buttons.

Autograde would run a student's code unconfined, and Generate Feedback would replace our page with one that shows the
hidden tests.
"""

from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web

_ROUTES = ("submission/[^/]+/[^/]+/autograde", "assignment/.+/generate_feedback")


class _Declined(JupyterHandler):
    @web.authenticated
    def post(self) -> None:
        message = "Use `mlr grade` for this. It confines students' code, keeps your marks, and writes the feedback."
        self.finish({"success": False, "error": message, "log": message})


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    # Extensions load in alphabetical order, so these routes come before nbgrader's.
    server.web_app.add_handlers(
        ".*$", [(url_path_join(server.base_url, "formgrader/api", r), _Declined) for r in _ROUTES]
    )
