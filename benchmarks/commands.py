"""Time the commands that a new user waits for, as ratios to importing NumPy, pandas and SciPy.

python benchmarks/commands.py [--rounds 5]
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

IMPORTS = ["-c", "import numpy, pandas, scipy.stats"]
MLR = ["-m", "autograder"]
PROGRESS = ["-c", "from autograder import progress; progress('study')"]


def seconds(arguments: list[str], folder: Path, expected: str = "") -> float:
    """Wall time of a new Python. `expected` is what it prints if it did its work."""
    start = time.perf_counter()
    run = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    elapsed = time.perf_counter() - start
    if run.returncode or expected not in run.stdout:
        raise SystemExit(f"{' '.join(arguments)} failed:\n{run.stdout}{run.stderr}")
    return elapsed


def edit(path: Path) -> None:
    notebook = json.loads(path.read_bytes())
    notebook["cells"].append({"cell_type": "markdown", "metadata": {}, "source": "A note of my own."})
    path.write_text(json.dumps(notebook), encoding="utf-8")


def make_worked_folder(folder: Path) -> None:
    """Every problem set is solved, and every lecture is edited, so each one counts as started."""
    seconds([*MLR, "study", "study", "--no-launch", "--solutions"], folder)
    shutil.copytree(folder / "study/solutions", folder / "study/assignments", dirs_exist_ok=True)
    for path in (folder / "study/lectures").glob("*.ipynb"):
        edit(path)


def one_round(folder: Path, number: int) -> dict[str, float]:
    check = [*MLR, "check", "study"]
    times = {
        "The imports": seconds(IMPORTS, folder),
        "`mlr check`, with nothing changed": seconds(check, folder, "finished"),
        "`progress()`, with nothing changed": seconds(PROGRESS, folder, "finished"),
        "`mlr init`": seconds([*MLR, "init", f"course{number}"], folder, "Made a course"),
        "`mlr demo`": seconds([*MLR, "demo", f"demo{number}"], folder, "Report:"),
    }
    edit(folder / "study/lectures/02-least-squares.ipynb")
    times["`mlr check`, after an edit to lecture 2"] = seconds(check, folder, "finished")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    ratios = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_worked_folder(folder)
        first_check = seconds([*MLR, "check", "study"], folder, "finished")
        results = [one_round(folder, number) for number in range(rounds)]
    imports = [times.pop("The imports") for times in results]
    for times, baseline in zip(results, imports, strict=True):
        for label, elapsed in times.items():
            ratios[label].append(elapsed / baseline)
    print(f"The imports took {median(imports):.2f} s at the median.\n")
    print("| Command | Over the imports | Range |\n|---|---|---|")
    for label, own in ratios.items():
        print(f"| {label} | {median(own):.2f}× | {min(own):.2f}–{max(own):.2f} |")
    print(f"| `mlr check`, the first time | {first_check / median(imports):.0f}× | One run |")


if __name__ == "__main__":
    main()
