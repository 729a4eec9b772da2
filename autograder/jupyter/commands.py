"""Run Jupyter's and nbgrader's own commands from this environment, whether or not it is activated."""

import os
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path


def environment() -> dict[str, str]:
    """nbgrader looks for `alembic` on the PATH, and Jupyter must prefer our kernel to another called python3."""
    after_user_install = sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))
    path = os.pathsep.join([sysconfig.get_path("scripts"), after_user_install, os.environ.get("PATH", os.defpath)])
    return os.environ | {"PATH": path, "JUPYTER_PREFER_ENV_PATH": "1"}


def open_lab(folder: Path, page: str, *options: str, meanwhile: Callable[[], None] = lambda: None) -> int:
    """Serve `folder` to this computer only, open `page` in the browser, and return when the user stops the server.

    `meanwhile` is called ten times a second.
    """
    command = [sys.executable, "-P", "-m", "jupyterlab", "--ip=127.0.0.1", f"--LabApp.default_url={page}", *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    with subprocess.Popen(command, cwd=folder, env=environment()) as server:
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())  # or the server would outlive us
        while True:
            try:
                return server.wait(timeout=0.1)
            except subprocess.TimeoutExpired:
                meanwhile()
            except KeyboardInterrupt:
                continue  # Jupyter gets Ctrl+C too, and asks whether to shut down
