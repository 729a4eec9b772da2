"""A Jupyter server extension that saves a figure with controls as its picture, and a practice question as its text.

The controls die with the kernel, and JupyterLab would then show "model not found" in their place.
"""

from typing import Any

from tornado.ioloop import IOLoop

_WIDGET = "application/vnd.jupyter.widget-view+json"


def _keep_stills(model: dict[str, Any], **_: Any) -> None:
    cells = (model.get("content") or {}).get("cells", []) if model.get("type") == "notebook" else []
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        data = output.get("data", {})
        is_figure = "image/png" in data and "".join(data.get("text/plain", "")) == "A figure with controls"
        if is_figure or 'class="mlr-question' in "".join(data.get("text/html", "")):
            data.pop(_WIDGET, None)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    # Once all extensions have loaded, since one such as Jupytext replaces the manager.
    IOLoop.current().add_callback(lambda: server.contents_manager.register_pre_save_hook(_keep_stills))
