"""Load the scientific stack once, then fork a fresh child for each submission. Where there is no fork, be the child.

The server never sees a submission or the course's secret, so no child can inherit one.
"""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograder.sandbox.channel import Broken, Channel
from autograder.sandbox.child.shell import Shell, new_shell
from autograder.sandbox.child.worker import Worker

# First uses are slow, so make them before forking.
_WARM_UP = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd, mlrlib
from autograder.checking.attempt import attempt
nyc, _ = mlrlib.load_nyc(), mlrlib.load_housing()
attempt(lambda table: np.linalg.pinv(table[["Food", "Decor"]]), [(nyc,)], {})
plt.scatter(nyc["Food"], nyc["Price"])
plt.plot(nyc["Food"], label="abcdefghijklmnopqrstuvwxyz")
plt.legend();
"""
# Slower still, and so loaded only once a notebook has one of these words. The server is told the word and no more.
_LOADED_FOR = {
    "scipy": "import scipy.linalg, scipy.stats",
    "lm": "import mlrlib; mlrlib.lm('Price ~ Food', mlrlib.load_nyc()).summary()",
    "plots": "import mlrlib.plots",
}


def serve_forks(control: socket.socket, settings: dict[str, Any]) -> None:
    shell = new_shell(settings["folder"])
    shell.run(_WARM_UP, (), lambda _: None)
    shell.reset(new_session=False)
    from autograder.sandbox.child import confine

    try:
        confinement = confine.prepare(map(Path, settings["private"])) if settings["confined"] else None
    except Exception as error:
        control.send(json.dumps({"error": str(error)}).encode())
        return
    control.send(b"{}")

    children: set[int] = set()
    while True:
        data, descriptors, _, _ = socket.recv_fds(control, 8192, 1)
        if not data:
            break
        request = json.loads(data)
        if "stop" in request:
            children.remove(request["stop"])
            _stop(request["stop"])
            continue
        for word in _LOADED_FOR.keys() & request["words"]:
            exec(_LOADED_FOR.pop(word), {})
        gc.freeze()  # a collection in a child would otherwise touch, and so copy, every shared page
        pid = os.fork()
        if pid == 0:
            control.close()
            _be_child(
                shell, descriptors[0], Path(request["scratch"]), confinement, settings["user"], request["memory_mb"]
            )
        os.close(descriptors[0])
        children.add(pid)
        control.send(json.dumps({"pid": pid}).encode())
    for pid in children:  # the grader has gone
        _stop(pid)


def serve_one(settings: dict[str, Any]) -> None:
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    shell = new_shell(settings["folder"])
    _move_into(Path.cwd())
    gc.enable()
    with suppress(Broken):
        Worker(shell, channel).serve()


def _be_child(
    shell: Shell, descriptor: int, scratch: Path, confinement: Any, user: int | None, memory_mb: int
) -> NoReturn:
    from autograder.sandbox.child import confine

    try:
        gc.enable()
        gc.set_threshold(20_000)  # a figure makes thousands of objects, and few of them are garbage
        os.setsid()
        channel = Channel(os.fdopen(descriptor, "rb"), os.fdopen(descriptor, "wb", closefd=False))
        try:
            _move_into(scratch)
            if user is not None:
                confine.become(user, scratch)
            confine.limit_resources(memory_mb)
            if confinement:
                confinement.enter(scratch)
        except Exception as error:
            channel.send(error=str(error))
        else:
            Worker(shell, channel).serve()
    finally:
        os._exit(0)


def _move_into(scratch: Path) -> None:
    os.chdir(scratch)
    sys.path.append(str(scratch))  # for modules that come with the problem set
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP"), str(scratch)))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    os.close(nowhere)


def _stop(pid: int) -> None:
    for kill in (os.killpg, os.kill):  # a child that has only just started has no group yet
        with suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def main() -> NoReturn:
    options = json.loads(sys.argv.pop())
    if "control" in options:
        with suppress(ConnectionError):
            serve_forks(socket.socket(fileno=options["control"]), options)
    else:
        serve_one(options)
    os._exit(0)  # there is nothing to save, and tidying up so many modules is slow
