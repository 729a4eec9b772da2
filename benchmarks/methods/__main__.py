"""Time every public method of a fit on two simulated tables, beside R and statsmodels. It needs R.

OPENBLAS_NUM_THREADS=1 python -m benchmarks.methods [--only TEXT]

Each time is processor time, and the best of three runs, or of one if that takes over half a second. Each run has a fit
that has cached nothing. It lists the tasks that take over 10 ms and over twice the faster peer's time. The exit status
is 1 if any of them is not a plot, since matplotlib sets the time of those.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy
import statsmodels.api as sm
import statsmodels.formula.api as smf

import mlrlib
from benchmarks.methods.tasks import TASKS, Task, untimed
from mlrlib import plots

_QUICK_SECONDS, _MOST_RATIO = 0.01, 2
_ONE_RUN_SECONDS = 0.5


@dataclass(frozen=True)
class Size:
    rows: int
    predictors: int
    levels: int
    #: The number of bootstrap resamples, and of simulated responses.
    repeats: int
    draws: int


SMALL = Size(rows=300, predictors=40, levels=3, repeats=2000, draws=2000)
LARGE = Size(rows=100_000, predictors=10, levels=50, repeats=50, draws=100)


def simulated(size: Size) -> pd.DataFrame:
    """Half of the predictors matter, so that selection takes many steps in either direction."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(size.rows, size.predictors))
    table = pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(size.predictors)])
    table["g"] = [f"level{number}" for number in rng.integers(size.levels, size=size.rows)]
    table["y"] = 25 + X[:, ::2].sum(axis=1) + rng.normal(size=size.rows)
    return table


def formulas(size: Size) -> dict[str, str]:
    names = [f"x{j + 1}" for j in range(size.predictors)]
    terms = {"fit": [*names, "g"], "small": [*names[:-2], "g"], "numeric": names, "null": ["1"]}
    return {model: f"y ~ {' + '.join(right_side)}" for model, right_side in terms.items()}


def python_seconds(code: str, names: Callable[[], dict[str, Any]], is_a_plot: bool) -> float:
    compiled, times = compile(code, "<task>", "eval"), [np.inf]
    for _ in range(3):
        fresh = names()
        start = time.process_time()
        eval(compiled, fresh)
        if is_a_plot:
            plt.gcf().set_size_inches(9, 7)
            plt.savefig(io.BytesIO(), format="png", dpi=100)
        times.append(time.process_time() - start)
        plt.close("all")
        if min(times) > _ONE_RUN_SECONDS:
            break
    return min(times)


@contextmanager
def r_session(table: pd.DataFrame, size: Size) -> Iterator[Callable[[str], float]]:
    """Yields a function that times a line of R."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False)
        command = ["Rscript", str(Path(__file__).with_name("times.R")), "table.csv", "plot.png"]
        with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as r:

            def seconds(code: str) -> float:
                assert r.stdin and r.stdout
                print(code, file=r.stdin, flush=True)
                if not (reply := r.stdout.readline()):
                    sys.exit(f"R stopped at: {code}")
                return float(reply)

            fits = "; ".join(f"{model} <- lm({formula}, table)" for model, formula in formulas(size).items())
            seconds(f"{{{fits}; repeats <- {size.repeats}; draws <- {size.draws}}}")
            yield seconds


def timed(tasks: list[Task], size: Size) -> Iterator[tuple[Task, float, float | None, float | None]]:
    """Each task, with the times of mlrlib, R and statsmodels."""
    table = simulated(size)
    ours = {model: mlrlib.lm(formula, table) for model, formula in formulas(size).items()}
    theirs = {model: smf.ols(formulas(size)[model], table).fit() for model in ("fit", "small")}
    shared = {"new": table, "repeats": size.repeats, "draws": size.draws, "np": np, "scipy": scipy}

    def our_names() -> dict[str, Any]:
        return {**vars(mlrlib), **shared, "plots": plots, **{model: _uncached(fit) for model, fit in ours.items()}}

    def their_names() -> dict[str, Any]:
        for fit in theirs.values():
            fit._results._cache.clear()
        return {**shared, **theirs, "sm": sm, "smf": smf}

    with r_session(table, size) as r_seconds:
        for task in tasks:
            in_r = f"{{png(picture, 900, 700); {task.r}; dev.off()}}" if task.is_a_plot and task.r else task.r
            in_statsmodels = None if task.statsmodels_refits and size != SMALL else task.statsmodels
            yield (
                task,
                python_seconds(task.mlrlib, our_names, task.is_a_plot),
                r_seconds(in_r) if in_r else None,
                python_seconds(in_statsmodels, their_names, task.is_a_plot) if in_statsmodels else None,
            )


def _uncached(fit: mlrlib.Fit) -> mlrlib.Fit:
    return mlrlib.Fit(replace(fit.design), replace(fit.solution, factor=replace(fit.solution.factor)))


def _milliseconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{1000 * seconds:,.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="time only the tasks that have this text")
    options = parser.parse_args()
    if missing := untimed():
        sys.exit(f"Add a task to benchmarks/methods/tasks.py for each of: {', '.join(missing)}")
    plt.switch_backend("agg")
    tasks = [task for task in TASKS if options.only in task.mlrlib]
    groups = {SMALL: tasks}
    for task in tasks:
        groups.setdefault(replace(LARGE, rows=task.most_rows or LARGE.rows), []).append(task)

    too_slow = []
    print("| Task | Rows | mlrlib, ms | R | statsmodels | Over the faster peer |\n|---|---|---|---|---|---|")
    for size, group in groups.items():
        for task, ours, *peers in timed(group, size):
            fastest = min((seconds for seconds in peers if seconds is not None), default=None)
            ratio = f"{ours / fastest:.2f}×" if fastest and ours >= _QUICK_SECONDS else ""
            cells = [f"`{task.mlrlib}`", f"{size.rows:,}", *map(_milliseconds, [ours, *peers]), ratio]
            print(f"| {' | '.join(cells)} |", flush=True)
            if fastest is not None and ours > max(_QUICK_SECONDS, _MOST_RATIO * fastest):
                too_slow.append((task, size))
    print(f"\nOver 10 ms, and over twice the faster peer's time: {len(too_slow)}")
    for task, size in too_slow:
        print(f"{task.mlrlib} on {size.rows:,} rows")
    sys.exit(any(not task.is_a_plot for task, _ in too_slow))


if __name__ == "__main__":
    main()
