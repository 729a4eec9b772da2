"""Write format-1.zip: a small course, with a generated class, that release 0.1.0 makes, grades and marks.

In a checkout of that release (commit dd29056), with its environment: PYTHONPATH=$PWD python THIS_FILE OUT.zip
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat

from autograder.course import Course
from autograder.files import zipped
from autograder.tasks.demo import MISTAKES, completed
from tests.helpers import command, gradebook, hand_in, mark
from tests.test_authoring import ANSWER, PRIVATE, labelled

folder = Path(tempfile.mkdtemp())
course = Course(folder / "course")
command("init", course.root)
for name in course.problem_sets()[2:]:
    shutil.rmtree(course.source(name).parent)
    shutil.rmtree(course.root / "release" / name)


def run(*arguments):
    print(command(*arguments, "--course", course.root))


def download(title, files):
    (folder / title).write_bytes(zipped({name: json.dumps(each).encode() for name, each in files.items()}))
    return folder / title


def work(**answers):
    return completed(course, "ps1", {"price_plot": "plt.figure(figsize=(1, 1))\nplt.plot([1, 2]);"} | answers)


run("release", "ps1", "--due", "2027-02-01 23:59 America/New_York")
run("late", "ps1", "--per-day", "10")
run("late", "ps2", "--per-day", "5")
run("extend", "ps2", "101")
first = {
    "marked_101_9001_ps1.ipynb": work(),
    "late_LATE_102_9002_ps1.ipynb": work(**MISTAKES["residual-sign"]),
    "extended_LATE_103_9003_ps1.ipynb": work(),
    "resubmitted_104_9004_ps1.ipynb": work(),
    "settled_105_9005_ps1.ipynb": work(**{"sse-answer": "import absent"}),
    "emailed_106_9006_ps1.ipynb": work(**{"sse-answer": "return y[0]"}),
    "damaged_107_9007_ps1.ipynb": work(),
}
(folder / "roster.csv").write_text("ID,Name\n" + "".join(f"{n},Sample {n}\n" for n in range(101, 109)))
run("grade", "ps1", download("first.zip", first), "--roster", folder / "roster.csv", "--timeout", "40")
for student in range(101, 108):
    mark(course, str(student), advice_to_owner=3, price_plot=1.5, comment=f"Generated comment for {student}.")
mark(course, "102", residuals=1.5)
mark(course, "105", sse=None)
with gradebook(course) as book:
    book.find_grade("sse", "ps1", "ps1", "101").extra_credit = 0.5
    book.db.commit()
second = {
    "resubmitted_104_9104_ps1-1.ipynb": work(advice_to_owner="A new answer."),
    "damaged_107_9107_ps1-1.ipynb": [],
}
run("grade", "ps1", download("second.zip", second))
run("grade", "ps1", hand_in(folder / "email", **{"106": work()}) / "106.ipynb")
run("extend", "ps1", "103", "--days", "2")

(course.root / "exercises").mkdir()
(course.root / "exercises" / "mine.py").write_text(PRIVATE)
(course.root / "source" / "extra").mkdir()
cells = [
    labelled("import numpy as np\nfrom autograder import check", "setup", locked=True),
    labelled(ANSWER, "answer", solution=True),
    labelled('check("largest_residual", largest_residual)', "largest", grade=True, points=4),
]
kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), course.source("extra"))
run("release", "extra", "--due", "2027-03-01 12:00 UTC")
run("late", "extra", "--per-day", "25")
for student in ("s1", "s2"):
    filed = hand_in(course.submitted("extra", student).parent, extra=completed(course, "extra"))
    (filed / "timestamp.txt").write_text("2027-03-03 09:00:00.000000 UTC")
run("grade", "extra")
run("extend", "extra", "s2", "--days", "1")

files = {path.relative_to(course.root).as_posix(): path for path in sorted(course.root.rglob("*")) if path.is_file()}
Path(sys.argv[1]).write_bytes(zipped({name: path.read_bytes() for name, path in files.items()}))
