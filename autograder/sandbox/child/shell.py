"""An IPython shell that runs a student's cells, and keeps their text and figures."""

import ast
import base64
import io
import sys
from collections.abc import Callable, Collection
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

from autograder.checking.attempt import Failure, failure_from
from autograder.common import limits
from autograder.notebooks.pictures import MEDIA_TYPES
from autograder.sandbox.child import figures


class Outputs(io.TextIOBase):
    """What one cell shows, as [media type, content] pairs. Anything past the limits is dropped."""

    def __init__(self) -> None:
        self.items: list[list[str]] = []
        self.text_left, self.figures_left = limits.CELL_TEXT, limits.CELL_FIGURE_BYTES

    def write(self, text: str) -> int:
        if self.text_left > 0 and text:
            if not self.items or self.items[-1][0] != "text/plain":
                self.items.append(["text/plain", ""])
            self.items[-1][1] += text[: self.text_left] + "\n[further output dropped]" * (len(text) >= self.text_left)
            self.text_left -= len(text)
        return len(text)

    def show(self, data: dict[str, Any]) -> None:
        if media_type := next((kind for kind in MEDIA_TYPES if data.get(kind)), None):
            picture = data[media_type]
            encoded = picture if isinstance(picture, str) else base64.b64encode(picture).decode()
            self.figures_left -= len(encoded)
            if self.figures_left >= 0:
                self.items.append([media_type, encoded])
            else:
                self.write("[figure dropped: too large]\n")
        elif "text/plain" in data:
            self.write(f"{data['text/plain']}\n")


class _Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:  # type: ignore[override]
        self.shell.outputs.show(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class _ResultHook(DisplayHook):
    def quiet(self) -> bool:
        return self.shell.is_quiet  # type: ignore[union-attr]

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.outputs.show(format_dict)  # type: ignore[union-attr]


class Shell(InteractiveShell):
    outputs: Outputs
    failures: list[Failure]
    is_quiet = False
    _skipped: Collection[int] = ()
    _announce: Callable[[int], None] | None = None

    def run(self, source: str, skipped: Collection[int], announce: Callable[[int], None]) -> None:
        """Run a cell, apart from its `skipped` statements. `announce` hears each statement's number as it starts."""
        self.outputs, self.failures, self.is_quiet = Outputs(), [], source.rstrip().endswith(";")
        self._skipped, self._announce = skipped, announce
        with redirect_stdout(self.outputs), redirect_stderr(self.outputs):
            self.run_cell(source, store_history=False)

    async def run_ast_nodes(  # type: ignore[override]
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str = "last_expr", **options: Any
    ) -> bool:
        """Go on after a statement that fails, so that a stray import or input() costs only what depends on it."""
        announce, skipped = self._announce, self._skipped
        self._announce, self._skipped = None, ()  # a magic such as %%capture runs a cell within this one
        for number, node in enumerate(nodelist):
            if number not in skipped:
                if announce:
                    announce(number)
                shown = interactivity if node is nodelist[-1] else "none"
                await super().run_ast_nodes([node], cell_name, shown, **options)
                if self.failures and self.failures[-1].kind == "MemoryError":
                    break
        return False

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        error = exc_tuple[1] if exc_tuple else sys.exception()
        if error is not None:
            self.failures.append(failure_from(error, self.user_ns))

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def system(self, command: str) -> None:  # type: ignore[override]
        print("[shell commands are not run during grading]")

    def ask_exit(self) -> None:
        pass

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        chosen = super().enable_matplotlib("inline")  # whichever was asked for, figures must reach the feedback
        plt.uninstall_repl_displayhook()  # it would draw each figure once more, for nobody
        return chosen

    def init_virtualenv(self) -> None:
        pass


def new_shell(profile_folder: str) -> Shell:
    config = Config({"HistoryManager": {"enabled": False}})
    shell = Shell.instance(
        config=config, ipython_dir=profile_folder, display_pub_class=_Publisher, displayhook_class=_ResultHook
    )
    shell.display_formatter.active_types = ["text/plain", *MEDIA_TYPES]  # type: ignore[union-attr]
    for installer in ("pip", "conda", "mamba", "uv"):
        shell.register_magic_function(shell.system, "line", installer)  # type: ignore[arg-type]
    shell.enable_matplotlib()
    shell.events.register("post_execute", figures.show_remaining)
    shell.display_formatter.formatters["image/png"].for_type(Figure, figures.as_png)  # type: ignore[union-attr]
    return shell
