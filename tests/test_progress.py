"""Checking a study folder runs only the notebooks that have changed."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from autograder import materials, progress
from autograder.sandbox.launcher import CAN_FORK
from tests.helpers import command

FIRST, SECOND = "lectures/00-start-here.ipynb", "lectures/01-the-model.ipynb"
RIGHT = 'restaurant_count = 168\ncheck("restaurant_count", restaurant_count)'


class Study:
    """A study folder whose notebooks note each run of theirs in a file outside it."""

    def __init__(self, parent):
        self.folder = parent / "study"
        self.log = parent / "runs.txt"
        self.cache = self.folder / ".mlr-progress.json"
        (self.folder / "lectures").mkdir(parents=True)

    def cells(self, name, *sources):
        note = f"with open({str(self.log)!r}, 'a') as log:\n    print({name!r}, file=log)"
        return [{"cell_type": "code", "metadata": {}, "source": source} for source in (note, *sources)]

    def write(self, name, *sources):
        (self.folder / name).write_text(json.dumps({"cells": self.cells(name, *sources)}))

    def check(self):
        """What was printed, and which notebooks ran."""
        self.log.write_text("")
        return command("check", self.folder, ok=False), set(self.log.read_text().split())


@pytest.fixture
def study(tmp_path):
    made = Study(tmp_path)
    made.write(FIRST, RIGHT)
    return made


def test_only_the_changed_notebooks_are_run(study):
    study.write(SECOND)
    printed, ran = study.check()
    assert ran == {FIRST, SECOND}
    assert re.search(rf"{FIRST} +1 of", printed)
    assert study.check() == (printed, set())

    study.write(FIRST, RIGHT.replace("168", "167"))
    printed, ran = study.check()
    assert ran == {FIRST}
    assert re.search(rf"{FIRST} +0 of", printed)


def test_with_nothing_to_run_no_process_starts_and_no_heavy_library_loads(study):
    printed, _ = study.check()
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['numpy', 'pandas', 'scipy', 'matplotlib', 'nbgrader']));"
        "from autograder import progress; from autograder.cli import main;"
        "import subprocess; subprocess.Popen = None; main()"
    )
    run = subprocess.run([sys.executable, "-c", script, "check", study.folder], capture_output=True, encoding="utf-8")
    assert (run.stdout, run.stderr) == (printed, "")


def test_a_change_to_a_handouts_files_is_noticed(study):
    name = "assignments/ps1.ipynb"
    cells = study.cells(name, "size = open('size.txt').read()", "assert size == 'large'")
    cells[1]["metadata"]["nbgrader"] = {"grade_id": "answer", "solution": True}
    cells[2]["metadata"]["nbgrader"] = {"grade_id": "test", "grade": True, "points": 1}
    manifest = {"name": "ps1", "cells": cells, "files": ["size.txt"], "partly_hidden": []}
    beside = study.folder / "assignments"
    beside.mkdir()
    (study.folder / name).write_text(json.dumps({"cells": cells, "metadata": {"mlr": manifest}}))
    assert "It needs size.txt beside it" in study.check()[0]
    (beside / "size.txt").write_text("small")
    assert re.search(rf"{name} +0 of 1", study.check()[0])
    (beside / "size.txt").write_text("large")
    assert re.search(rf"{name} +1 of 1", study.check()[0])
    (beside / "notes.txt").write_text("The notebook is not given this.")
    assert study.check()[1] == set()
    (beside / "ps1-checks.json").write_text("{}")
    assert study.check()[1] == {name}


def test_an_upgrade_of_the_course_or_a_library_is_noticed(study, tmp_path, monkeypatch):
    study.check()
    monkeypatch.setattr(materials, "FOLDER", shutil.copytree(materials.FOLDER, tmp_path / "upgraded"))
    source = materials.FOLDER / FIRST
    source.write_bytes(source.read_bytes().replace(b"Start here", b"Begin here"))
    assert study.check()[1] == {FIRST}
    (tmp_path / "packages" / "new_library-1.0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "packages")
    assert study.check()[1] == {FIRST}


def test_a_damaged_or_unwritable_cache_only_costs_time(study):
    expected = study.check()
    intact = study.cache.read_text()
    for damaged in (intact[:50], "[]", json.dumps({FIRST: 3}), intact.replace('"passed": 1', '"passed": 6')):
        study.cache.write_text(damaged)
        assert study.check() == expected
    assert study.check()[1] == set()
    study.cache.unlink()
    study.cache.mkdir()  # unlike permissions, this stops root too
    assert study.check() == expected


@pytest.mark.skipif(not CAN_FORK, reason="only Linux says that a process was killed")
def test_a_result_that_the_machine_interrupted_is_not_kept(study, tmp_path):
    short_of_memory = tmp_path / "short-of-memory"
    short_of_memory.touch()
    killed_or_right = f"os.kill(os.getpid(), 9) if os.path.exists({str(short_of_memory)!r}) else 168"
    study.write(FIRST, "import os", RIGHT.replace("168", killed_or_right))
    assert re.search(rf"{FIRST} +0 of", study.check()[0])
    short_of_memory.unlink()
    assert re.search(rf"{FIRST} +1 of", study.check()[0])


def test_progress_counts_the_notebooks_as_they_run_and_then_wipes_the_count(study, capsys):
    study.write(SECOND)
    progress(str(study.folder))
    *counts, wiped, report = capsys.readouterr().out.replace("\r\n", "\n").lstrip("\r").split("\r")
    assert counts == [f"Running your notebooks: {done} of 2" for done in range(3)]
    assert wiped == " " * len(counts[-1])
    assert study.check() == (report, set())
