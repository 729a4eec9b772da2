"""Goes into the kit as `mlr_kit`. It must load on an old Python, so as to say that it is too old."""

import atexit
import base64
import importlib.metadata
import importlib.util
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

#: The oldest that the course works with.
_NEEDED = {"numpy": (2, 0), "pandas": (2, 2), "scipy": (1, 13), "matplotlib": (3, 10), "ipywidgets": (7, 7)}


def load() -> None:
    """Make the kit's packages importable, and add whatever they need that is missing. Nothing is upgraded."""
    kit = Path(__file__).parent
    sys.path[:] = [entry for entry in sys.path if entry != str(kit)]
    if sys.version_info < (3, 11):  # noqa: UP036
        raise RuntimeError("The course needs Python 3.11 or later. Choose a newer kernel, or use Colab.")
    folder = Path(tempfile.mkdtemp(prefix="mlr-kit-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    missing = [name for name in _NEEDED if importlib.util.find_spec(name) is None]
    if missing:
        _install(missing, folder)
    for name, oldest in _NEEDED.items():
        version = importlib.metadata.version(name)
        if tuple(int(part) for part in version.split(".")[:2] if part.isdigit()) < oldest:
            print(f"{name} {version} is older than the course was tested with. If anything fails, use Colab.")
    with zipfile.ZipFile(kit) as archive:
        archive.extractall(folder)
    for other in kit.parent.glob("mlr-kit*.zip"):
        _add_exercises(other, folder)
    sys.path.insert(0, str(folder))
    sys.path.append(str(folder / "libraries"))  # last, so that any copy that is installed is the one used
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if shell and "google.colab" not in sys.modules:
        formatter = shell.display_formatter.ipython_display_formatter
        formatter.for_type_by_name("mlrlib.plots.controls", "Explorer", _show_with_a_still)


def _add_exercises(kit: Path, folder: Path) -> None:
    """Each kit has only its own handout's exercises, and a student may have uploaded several."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(kit) as archive:
        for name in archive.namelist():
            if name.endswith(("/exercises.py", "-checks.json")):
                archive.extract(name, folder)
            elif name.endswith(".jsonl"):  # personal tables, of which two kits may have different versions
                (folder / name).with_suffix(f".{kit.stem}.jsonl").write_bytes(archive.read(name))


def _show_with_a_still(explorer: Any) -> None:
    """Controls die with the kernel, and a kit cannot extend the server. So a still goes below, which they hide."""
    import ipywidgets
    from IPython.display import display

    name, png = f"mlr-{explorer.picture.model_id}", base64.b64encode(explorer.picture.value).decode()
    box = ipywidgets.VBox([*explorer.controls.values(), explorer.picture])
    box.children += (ipywidgets.HTML(f"<style>.{name} {{display: none !important}}</style>"),)
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    display({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, raw=True)
    dead_controls = f".jp-OutputArea:has(.{name}) .jp-OutputArea-output.jupyter-widgets:not(:has(*))"
    still = f'<img class="{name}" src="data:image/png;base64,{png}" alt="A figure. Run its cell for its controls.">'
    html = f"<style>{dead_controls} {{display: none !important}}</style>{still}"
    display({"text/html": html, "text/plain": "A figure with controls"}, raw=True)


def _install(names: "list[str]", folder: Path) -> None:
    print(f"Installing {', '.join(names)}. Nothing that you have is changed.")
    installed = {
        package.name: package.version for package in reversed(list(importlib.metadata.distributions())) if package.name
    }
    held = folder / "held.txt"
    held.write_text("".join(f"{name}==={version}\n" for name, version in installed.items()), encoding="utf-8")
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--constraint", str(held), *names]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if run.returncode:
        cause = run.stderr.strip().splitlines()[-1:]
        raise RuntimeError(f"Cannot install {', '.join(names)}. Ask whoever runs this computer to. {' '.join(cause)}")
    if "ipywidgets" in names:
        print("For the figures' controls, save this notebook, reload the page, and run its cells again.")
    importlib.invalidate_caches()
    if any(importlib.util.find_spec(name) is None for name in names):  # pip has made a folder that was not there
        raise RuntimeError("The packages are installed. Restart the kernel, and run this cell again.")
