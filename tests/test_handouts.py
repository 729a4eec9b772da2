"""What leaves the course in a handout, and what does not."""

import json
import os
import zipfile

import pytest

from autograder.common.errors import CourseError
from autograder.tasks.demo import completed
from tests.helpers import (
    cell,
    command,
    edit_source,
    feedback,
    gradebook,
    grades,
    hand_in,
    insert,
    labelled,
    mark,
    set_points,
    snapshot,
    write_source,
)

pytestmark = pytest.mark.usefixtures("shared_launcher")
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
GIF = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"


def run(course, *arguments):
    return command(*arguments, "--course", course.root)


def test_a_picture_in_a_solution_stays_behind(course, tmp_path):
    def attach(notebook):
        answer = cell(notebook, "advice_to_owner")
        answer["source"] = "![q](attachment:a%20b.gif)\n### BEGIN SOLUTION\n![s](attachment:a)\n### END SOLUTION"
        answer["attachments"] = {"a b.gif": {"image/gif": GIF}, "a": {"image/png": PNG}}

    edit_source(course, attach)
    run(course, "release", "ps1")
    notebook = completed(course, "ps1")
    notebook["cells"].remove(cell(notebook, "advice_to_owner"))  # so that the grader puts its own copy back
    run(course, "grade", "ps1", hand_in(tmp_path / "in", a=notebook))
    handout = zipfile.ZipFile(course.handout("ps1")).read("ps1.ipynb").decode()
    for text in (handout, course.release("ps1").read_text(), feedback(course, "a")):
        assert GIF in text
        assert PNG not in text


def test_only_data_and_the_files_that_the_handout_names_are_packed(course, tmp_path):
    folder, source = course.source("ps1").parent, course.source("ps1").read_bytes()
    copies = dict.fromkeys(["ps1.ipynb.bak", "ps1.ipynb~", "ps1.html", "Copy of ps1.csv"], source)
    secret = copies | dict.fromkeys(
        [
            "answer_key.csv",
            "ps1.pdf",
            "notes.txt",
            "Lösung.md",
            "old/x.py",
            "k.json",
            "solutions/tools.py",
            "old/codebook.txt",
            "fit.png",
            "coefs.csv",
        ],
        b"1",
    )
    public = dict.fromkeys(["wages.csv", "data/more.tsv", "codebook.txt", "tools.py", "survey answers.csv"], b"1")
    for name, content in (secret | public).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    (course.release("ps1").parent / "ps1.ipynb.bak").write_bytes(source)  # as release 0.1.0 left it

    def mention(notebook):
        notebook["cells"][0]["source"] = (
            "See codebook.txt and `survey answers.csv`. Keep notes. Save fit.png, and hand in no ps1.pdf."
        )
        cell(notebook, "ps1-setup")["source"].append("\nimport tools")
        cell(notebook, "price_plot")["source"].insert(-1, "plt.savefig('fit.png'); nyc.to_csv('coefs.csv')\n")
        cell(notebook, "sse")["source"].insert(-1, "assert open('k.json').read() == '1'  # see notes.txt\n")

    edit_source(course, mention)
    packed, _, withheld = run(course, "release", "ps1").partition("Not packed:")
    assert all(name in packed for name in public)
    assert all(name in withheld for name in secret)
    released = {
        path.relative_to(course.release("ps1").parent).as_posix() for path in snapshot(course.root / "release/ps1")
    }
    assert (
        set(zipfile.ZipFile(course.handout("ps1")).namelist()) - {"mlr-kit.zip"} == released == {"ps1.ipynb", *public}
    )

    listing = (
        "import os; print('has', sorted(name for _, _, names in os.walk('.') for name in names if '.pyc' not in name))"
    )
    run(course, "grade", "ps1", hand_in(tmp_path / "in", a=insert(completed(course, "ps1"), "residuals", listing)))
    assert grades(course)["a"]["auto_score"] == "18"
    assert f"has {sorted(name.split('/')[-1] for name in public)}".replace("'", "&#39;") in feedback(course, "a")

    zip_name = run(course, "export", "ps1", "--to", "gradescope").split()[1]
    with zipfile.ZipFile(course.results("ps1") / zip_name) as archive:
        exported = {name.removeprefix("course/source/ps1/") for name in archive.namelist()}
    assert exported & secret.keys() == {"k.json"}  # which a hidden test reads


def test_a_solution_that_needs_a_withheld_file_says_so(course):
    (course.source("ps1").parent / "n1.txt").write_text("1")
    edit_source(course, lambda notebook: cell(notebook, "sse").update(source="open(f'n{1}.txt')"))
    with pytest.raises(CourseError, match="It ran without n1.txt"):
        run(course, "release", "ps1")


@pytest.mark.parametrize("name", ["hw [1]", "50% of #2 (it's)" + ("" if os.name == "nt" else " *")])
def test_any_name_will_do(course, tmp_path, name):
    cells = [
        labelled("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "answer", solution=True),
        labelled("assert x == 1", "test", grade=True, points=2),
    ]
    write_source(course, name, cells)
    run(course, "release", name)
    run(course, "grade", name, hand_in(tmp_path / "in", a=completed(course, name)))
    mark(course, "a", name, test=1)
    run(course, "grade", name)
    assert grades(course, name)["a"]["score"] == "1"
    with gradebook(course) as book:
        assert book.find_assignment(name).max_score == 2


def test_the_courses_nbgrader_settings_are_followed(course):
    course.config.write_text(course.config.read_text() + 'c.ClearSolutions.text_stub = "IHRE ANTWORT"\n')
    run(course, "release", "ps1")
    assert cell(json.loads(course.release("ps1").read_bytes()), "advice_to_owner")["source"] == ["IHRE ANTWORT"]


def test_no_other_command_touches_the_release(course, tmp_path):
    run(course, "release", "ps1")
    before = snapshot(course.root / "release") | snapshot(course.root / "handouts")
    set_points(course, sse=5)
    (tmp_path / "sheet.csv").write_text("Student,ID,ps1 (1)\nA,a,\n")
    run(course, "grade", "ps1", hand_in(tmp_path / "in", a=completed(course, "ps1")))
    set_points(course, sse=6)
    run(course, "late", "ps1", "--per-day", "5")
    run(course, "export", "ps1", "--to", "canvas", "--sheet", tmp_path / "sheet.csv")
    run(course, "export", "ps1", "--to", "gradescope")
    assert snapshot(course.root / "release") | snapshot(course.root / "handouts") == before
