"""Grade a generated class of each set with `mlr grade` and with stock nbgrader, feedback included. Linux only.

python benchmarks/grading.py [--sets ps1 ps2] [--students 50] [--stock 50] [--large 500]
"""

import argparse
import io
import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import matplotlib.pyplot as plt
from nbgrader.api import Gradebook

from autograder.common.files import write_whole
from autograder.jupyter import commands as jupyter
from autograder.storage.course import Course
from autograder.tasks.create import create_course
from autograder.tasks.demo import MISTAKES, completed
from autograder.tasks.mark import refresher


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float = 0


def with_class(template: Course, folder: Path, name: str, students: int) -> Course:
    """Every notebook differs. Half are right. The rest make the demo's mistakes or, after ps1, one wrong answer."""
    course = Course(Path(shutil.copytree(template.root, folder)))
    mistakes = list(MISTAKES.values()) if name == "ps1" else _wrong_functions(course, name)
    for i in range(students):
        answers = (mistakes[i // 2 % len(mistakes)] if i % 2 else {}) | {"advice_to_owner": f"Generated answer {i}."}
        notebook = completed(course, name, answers)
        _code_answers(notebook)[0]["source"] += f"\n# generated student {i}"
        write_whole(course.submitted(name, f"s{i:04}"), json.dumps(notebook))
    return course


def _code_answers(notebook: dict[str, Any]) -> list[Any]:
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return [cell for cell in code if cell["metadata"].get("nbgrader", {}).get("solution")]


def _wrong_functions(course: Course, name: str) -> list[dict[str, str]]:
    functions = [cell for cell in _code_answers(completed(course, name)) if cell["source"].startswith("def ")]
    return [{cell["metadata"]["nbgrader"]["grade_id"]: "return 1.5"} for cell in functions] or [{}]


def measure(course: Course, commands: list[list[str]]) -> Cost:
    """CPU time counts every process. The peak memory is the command's own."""
    start, cpu_before, peak_kb = time.perf_counter(), _children_cpu(), 0
    for command in commands:
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        run = subprocess.Popen([sys.executable, "-m", *command], cwd=course.root, env=jupyter.environment(), **quiet)
        while run.poll() is None:
            with suppress(IndexError, OSError):
                peak_kb = int(Path(f"/proc/{run.pid}/status").read_text().partition("VmHWM:")[2].split()[0])
            time.sleep(0.05)
        if run.returncode:
            raise SystemExit(f"{' '.join(command)} failed")
    return Cost(time.perf_counter() - start, _children_cpu() - cpu_before, peak_kb / 1024)


def publish_one_mark(course: Course, name: str) -> float:
    """From a mark's entry in the gradebook to its being in every view, as `mlr mark` does it. The median of five."""
    refresh, seconds = refresher(course), []
    refresh()
    for i in range(5):
        with Gradebook(f"sqlite:///{course.gradebook}") as book:
            grades = book.find_submission_notebook(name, name, f"s{i:04}").grades
            next(grade for grade in grades if grade.needs_manual_grade).manual_score = 0.875
            book.db.commit()
        start = time.perf_counter()
        refresh()
        seconds.append(time.perf_counter() - start)
        if (course.results(name) / "grades.csv").read_text().count(",0.875,") != i + 1:
            raise SystemExit("A mark was not published.")
    return median(seconds)


def floor(course: Course, name: str) -> Cost:
    """The students' own cells and figures, one after another in this warm process, with nothing checked."""
    plt.switch_backend("agg")
    paths = sorted(course.root.glob(f"submitted/*/{name}/{name}.ipynb"))
    _run_cells(paths[0])
    start, cpu_before = time.perf_counter(), time.thread_time()
    for path in paths:
        _run_cells(path)
    return Cost(time.perf_counter() - start, time.thread_time() - cpu_before)


def scores(course: Course) -> list[Any]:
    query = """
        SELECT student_id, base_cell.name, auto_score FROM grade JOIN base_cell ON base_cell.id = cell_id
        JOIN submitted_notebook AS sn ON sn.id = grade.notebook_id
        JOIN submitted_assignment AS sa ON sa.id = sn.assignment_id ORDER BY 1, 2
    """
    with closing(sqlite3.connect(course.gradebook)) as db:
        return db.execute(query).fetchall()


def _run_cells(path: Path) -> None:
    namespace: dict[str, Any] = {}
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "code" and not "".join(cell["source"]).startswith("check("):
            with suppress(Exception), redirect_stdout(io.StringIO()):
                exec("".join(cell["source"]), namespace)
    for number in plt.get_fignums():
        plt.figure(number).savefig(io.BytesIO())
    plt.close("all")


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(template: Course, folder: Path, name: str, students: int, stock_students: int) -> str:
    """One row of the table. Stock nbgrader may be given only the first few, since its time for each is constant."""
    course = with_class(template, folder / f"ours-{name}", name, students)
    other = with_class(template, folder / f"stock-{name}", name, stock_students)
    ours, lowest = measure(course, [["autograder", "grade", name]]), floor(course, name)
    commands = [["nbgrader", "autograde", name], ["nbgrader", "generate_feedback", name]]
    stock = measure(other, commands).wall
    if not scores(other) or not set(scores(other)) <= set(scores(course)):
        print(f"The two graders differ on {name}: {sorted(set(scores(other)) - set(scores(course)))}", file=sys.stderr)
    # The commands' own start-up is timed on a second run, which finds nothing to do, and is counted only once.
    start_up = measure(other, commands).wall if stock_students < students else 0
    stock = start_up + (stock - start_up) * students / stock_students
    times = [f"{1000 * seconds / students:.0f} ms" for seconds in (stock, ours.wall, lowest.wall)]
    return f"| {name} | {' | '.join(times)} | {stock / ours.wall:.0f}× | {ours.wall / lowest.wall:.1f}× |"


def large_class(template: Course, folder: Path, name: str, students: int) -> str:
    course = with_class(template, folder / f"large-{name}-{students}", name, students)
    cost, publishing = measure(course, [["autograder", "grade", name]]), publish_one_mark(course, name)
    shutil.rmtree(course.root)
    return (
        f"| {name} | {students:,} | {1000 * cost.wall / students:.0f} ms | {cost.peak_mb:.0f} MB | {publishing:.2f} s |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time mlr grade beside stock nbgrader.")
    parser.add_argument("--sets", nargs="*", help="by default, all of them")
    parser.add_argument("--students", type=int, default=50, help="0 leaves out the comparison with nbgrader")
    parser.add_argument("--stock", type=int, help="how many of them stock nbgrader grades; by default, all")
    parser.add_argument("--large", type=int, nargs="*", default=[500], help="sizes of class, for mlr grade alone")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        template = create_course(folder / "template")
        print("| Set | nbgrader | `mlr grade` | Floor | Against nbgrader | Over the floor |\n|---|---|---|---|---|---|")
        names = options.sets or template.problem_sets()
        for name in names if options.students else []:
            print(compare(template, folder, name, options.students, options.stock or options.students), flush=True)
        print("\n| Set | Submissions | Each | Parent's peak memory | Publishing one mark |\n|---|---|---|---|---|")
        for name in names:
            for size in options.large:
                print(large_class(template, folder, name, size), flush=True)


if __name__ == "__main__":
    main()
