"""Release and grade the guide's example of personal data for generated classes. Linux only.

python -m benchmarks.personal_data
"""

import tempfile
import time
from pathlib import Path

from autograder.storage.course import Course
from autograder.tasks.create import create_course
from autograder.tasks.demo import completed
from tests.helpers import grades, hand_in, mlr
from tests.test_personal_data import write_homework


def seconds(course: Course, *arguments: object) -> float:
    start = time.perf_counter()
    mlr(*arguments, cwd=course.root)
    return time.perf_counter() - start


def measure(folder: Path, students: int) -> str:
    """Each student has three ids, and a right answer."""
    course = create_course(folder / "course")
    write_homework(course)
    ids = [f"s{number:04}" for number in range(students)]
    rows = [f"{student},{9000 + number},{student}@example.org" for number, student in enumerate(ids)]
    (folder / "roster.csv").write_text("\n".join(["login,student number,email", *rows]))
    releasing = seconds(course, "release", "hw2", "--roster", folder / "roster.csv")

    notebooks = {student: completed(course, "hw2", {"loading": f"student_id = {student!r}"}) for student in ids}
    grading = seconds(course, "grade", "hw2", hand_in(folder / "download", **notebooks))
    assert [row["score"] for row in grades(course, "hw2").values()] == ["2"] * students
    megabytes = course.handout("hw2").stat().st_size / 2**20
    return f"| {students} | {releasing:.1f} s | {grading:.1f} s | {megabytes:.1f} MB |"


if __name__ == "__main__":
    print("| Students | `mlr release` | `mlr grade` | Handout |\n|---|---|---|---|")
    for class_size in (20, 300):
        with tempfile.TemporaryDirectory() as temporary:
            print(measure(Path(temporary), class_size))
