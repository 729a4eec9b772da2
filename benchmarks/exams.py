"""The time and memory that `mlr exam` takes to write papers and keys of ten questions. Linux or macOS.

python benchmarks/exams.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from autograder.questions.catalogue import find_drill

#: Essential skills from the whole of part one. Two of them have figures.
DRILLS = (
    "slope_in_words",
    "group_lines_from_an_interaction",
    "residual_standard_error",
    "coefficient_table_blanks",
    "t_test_of_a_value",
    "partial_f_from_printouts",
    "r_squared_and_adjusted",
    "residual_plot_reading",
    "normal_qq_plot_reading",
    "interval_for_mean_or_new_response",
)
VERSIONS = (6, 30, 300, 900)


def main() -> None:
    plan = f'title = "Benchmark"\nminutes = {sum(find_drill(name).minutes for name in DRILLS)}\n'
    plan += "".join(f'[[question]]\ndrill = "{name}"\n' for name in DRILLS)
    print("| Papers | Time | For each paper | Peak memory of one process | Files |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch, "course")
        subprocess.run([sys.executable, "-m", "autograder", "init", course], check=True, capture_output=True)
        for versions in VERSIONS:
            folder = course / "exams" / f"exam{versions}"
            folder.mkdir(parents=True)
            (folder / "plan.toml").write_text(plan, encoding="utf-8")
            command = [sys.executable, "-m", "autograder", "exam", folder.name, "--versions", str(versions)]
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=course, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            assert status == 0
            memory = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            size = sum(path.stat().st_size for path in folder.iterdir()) / 2**20
            each = 1000 * seconds / versions
            print(f"| {versions} | {seconds:.1f} s | {each:.0f} ms | {memory:.0f} MB | {size:.0f} MB |")


if __name__ == "__main__":
    main()
