"""The desk with an assignment of two notebooks, of which a student hands in only the first."""

import pytest
from playwright.sync_api import expect

from autograder.storage.course import Course
from tests.browser.test_desk import opened, press
from tests.helpers import nbgrader
from tests.small_course import SmallCourse
from tests.test_nbgrader_courses import ANSWERS, answered

STUB = "YOUR ANSWER HERE"


@pytest.fixture
def term(tmp_path, shared_launcher):
    nbgrader(tmp_path, "quickstart", "course")
    term = SmallCourse(Course(tmp_path / "course"), tmp_path)
    term("release", "ps1")
    first = answered(term.course, ANSWERS["right"])["problem1.ipynb"]
    for cell in first["cells"]:
        cell["source"] = "".join(cell["source"]).replace(STUB, "An equation.")
    term("grade", "ps1", {"s1/problem1.ipynb": first})
    return term


def test_the_whole_work_has_a_heading_for_each_file(term, page, serve):
    opened(page, serve("mark", "ps1", "--course", term.course.root))
    press(page, "w")
    expect(page.locator("#notebook .file-name")).to_have_text(["problem1.ipynb", "problem2.ipynb"])
    first, _, second = page.locator("#notebook").inner_text().partition("problem2.ipynb")
    assert "return sum(squares(n))" in first
    assert second.strip() == "problem2.ipynb was not among the files that were handed in, or cannot be read."


def test_the_handout_is_not_shown_as_the_answer(term):
    _, sheet = term.sheet("s1", "ps1", "problem2/part-a")
    assert "problem2.ipynb was not among" in sheet["html"]
    assert STUB not in sheet["html"] and "squares" not in sheet["html"]

    _, task = term.sheet("s1", "ps1", "problem1/cell-938593c4a215c6cc")
    assert STUB not in task["html"] and "return sum(squares(n))" in task["html"]

    term.mark("s1", name="ps1", question="problem2/part-a", score=0)
    notebooks = answered(term.course, ANSWERS["right"])
    files = {f"{student}/{name}": notebook for student in ("s1", "s2") for name, notebook in notebooks.items()}
    term("grade", "ps1", files)
    _, sheet = term.sheet("s1", "ps1", "problem2/part-a")
    assert sheet["earlier"].score == 0
    assert STUB not in sheet["html"] and "Fibonacci" in sheet["html"]
