"""A Jupyter server extension for `mlr mark --formgrader`, which turns off three of Formgrader's buttons.

Autograde would run a student's code unconfined, Generate Feedback would replace our page with one that shows the
hidden tests, and Generate would release every file that lies beside the source.
"""

from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web

_GRADE = "Use `mlr grade` for this. It confines students' code, keeps your marks, and writes the feedback."
_ROUTES = {
    "submission/[^/]+/[^/]+/autograde": _GRADE,
    "assignment/.+/generate_feedback": _GRADE,
    "assignment/[^/]+/assign": "Use `mlr release` for this. It keeps your solutions out of the handout.",
}


class _Declined(JupyterHandler):
    def initialize(self, message: str) -> None:
        self.message = message

    @web.authenticated
    def post(self) -> None:
        self.finish({"success": False, "error": self.message, "log": self.message})


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    # Extensions load in alphabetical order, so these routes come before nbgrader's.
    api = url_path_join(server.base_url, "formgrader/api")
    routes = [(f"{api}/{route}", _Declined, {"message": message}) for route, message in _ROUTES.items()]
    server.web_app.add_handlers(".*$", routes)
