"""What a student wrote or printed stays text wherever it is viewed, and an archive stays inside the course."""

import csv
import json
import os
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter

from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.tasks.demo import completed
from tests.helpers import cell, feedback, grade, grades, hand_in, insert, snapshot

MARKUP = r"""
<script>marker()</script> <img src=x onerror=marker()> <!-- --><iframe srcdoc="marker"></iframe>

[a](javascript:marker()) ![b](http://127.0.0.1:9/marker.png) [c][ref] <javascript:marker()>

[ref]: javascript:marker()

$\href{javascript:marker()}{x}$ $\text{</math><script>marker()</script>}$ $\style{background:url(marker)}{x}$
$$</span><script>marker()</script>$$

```"><script>marker()</script>
x
```
"""
RICH_OUTPUT = f"""
from IPython.display import HTML, Javascript, Markdown, SVG, display
text = {MARKUP!r}
print(text)
display(HTML(text), Javascript("marker()"), Markdown(text), SVG("<svg onload='marker()'/>"))
display({{"image/png": '"><script>marker()</script>'}}, raw=True)
raise ValueError(text)
"""


def active_parts(page):
    tags = BeautifulSoup(page, "html.parser").find_all()
    scripts = [tag for tag in tags if tag.name in ("script", "iframe", "svg") and "marker" in str(tag)]
    return scripts + [tag.attrs for tag in tags if "marker" in str(tag.attrs)]


def test_markup_in_feedback_and_for_formgrader(course, launcher, tmp_path):
    notebook = completed(course, "ps1", {"advice_to_owner": MARKUP, "sse-answer": f"return {MARKUP!r}"})
    insert(insert(insert(notebook, "sse", RICH_OUTPUT), "sse", MARKUP, "markdown"), "sse", MARKUP, "raw")
    cell(notebook, "advice_to_owner")["attachments"] = {'"><script>marker()</script>': {"image/svg+xml": "marker"}}
    cell(notebook, "sse-answer")["metadata"]["tags"] = ['"><script>marker()</script>']
    exporter = HTMLExporter(template_name="classic")  # which Formgrader's page extends
    assert active_parts(
        exporter.from_notebook_node(nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(MARKUP)]))[0]
    )

    grade(course, launcher, hand_in(tmp_path / "in", a=notebook))
    for page in (feedback(course, "a"), exporter.from_filename(str(course.autograded("ps1", "a")))[0]):
        assert "marker()" in page
        assert not active_parts(page)
    assert r"\href" not in cell(json.loads(course.autograded("ps1", "a").read_bytes()), "advice_to_owner")["source"]


def test_a_pasted_picture_reaches_the_marker_and_the_feedback(course, launcher, tmp_path):
    png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
    notebook = completed(course, "ps1", {"advice_to_owner": "![my working](attachment:image.png)"})
    cell(notebook, "advice_to_owner")["attachments"] = {"image.png": {"image/png": png}}
    grade(course, launcher, hand_in(tmp_path / "in", a=notebook))
    assert png in feedback(course, "a")
    assert png in HTMLExporter().from_filename(str(course.autograded("ps1", "a")))[0]


def test_names_in_a_zip_stay_inside_the_course_and_are_not_formulas(course, launcher, tmp_path):
    names = ["../../up.ipynb", "/root-level.ipynb", "=cmd(1).ipynb", "@sum.ipynb", "-1+1.ipynb", "C:\\x\\nul.ipynb"]
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name in names:
            archive.writestr(name, course.release("ps1").read_bytes())
        archive.writestr("title.ipynb", json.dumps({"cells": [{"cell_type": "markdown", "source": "x;=1+1"}]}))
    before = set(snapshot(tmp_path))
    grade(course, launcher, tmp_path / "in.zip")
    assert all(course.root in path.parents for path in set(snapshot(tmp_path)) - before)
    assert len(grades(course)) == len(names) + 1
    lines = (course.results("ps1") / "grades.csv").read_text(encoding="utf-8-sig").splitlines()
    for delimiter in ",;":
        for row in csv.reader(lines, delimiter=delimiter):
            assert not [value for value in row if value.startswith(tuple("=+-@"))]


@pytest.mark.skipif(os.name == "nt", reason="making a link needs an administrator")
def test_a_link_to_the_solutions_is_not_followed(course, launcher, tmp_path):
    (hand_in(tmp_path / "in") / "a.ipynb").symlink_to(course.source("ps1"))
    grade(course, launcher, tmp_path / "in")
    assert grades(course)["a"]["status"] == "unreadable"


@pytest.mark.parametrize(
    ("limit", "message"), [("DOWNLOAD_FILES", "holds over"), ("DOWNLOAD_BYTES", "unpacks to over")]
)
def test_an_oversized_zip_is_refused(course, launcher, tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 2)
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for student in "abc":
            archive.writestr(f"{student}.ipynb", "{}")
    with pytest.raises(CourseError, match=message):
        grade(course, launcher, tmp_path / "in.zip")
