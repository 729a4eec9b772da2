"""The gradebook that we make is the one that stock nbgrader would."""

import sqlite3
from contextlib import closing

from autograder.sync.empty_gradebook import empty_gradebook
from tests.helpers import nbgrader


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        return sorted("".join(statement.split()) for statement in db.iterdump())


def test_it_has_the_tables_and_version_that_nbgrader_gives_it(tmp_path):
    nbgrader(tmp_path, "db", "assignment", "list", "--db=sqlite:///stock.db")
    (tmp_path / "ours.db").write_bytes(empty_gradebook())
    assert contents(tmp_path / "ours.db") == contents(tmp_path / "stock.db")
