"""Exam papers, printed to PDF."""

import re

import pytest

from autograder.exams import pages
from autograder.exams.exam import Exam, Student, Version
from autograder.materials.skills import skills
from autograder.questions.catalogue import find_drill


@pytest.mark.parametrize("size", ["A4", "Letter"])
def test_every_drill_fits_its_page_so_that_each_paper_starts_a_new_sheet(page, size):
    exam = Exam(name="e", title="Exam", minutes=1, points=1, instructions="", edition=1, plan_digest="")
    questions = [find_drill(name).draw(len(size)) for name in skills()]
    version = Version(number=1, questions=questions, student=Student("1", "A long name " * 20))
    paper = pages.paper(exam, version)
    page.set_content(pages.document(exam, "Papers", [1], [paper]))
    printed = len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=size)))
    assert printed == int(re.search(r"Page 1 of (\d+)", paper)[1]) and printed % 2 == 0
