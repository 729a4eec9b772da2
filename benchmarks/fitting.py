"""The time for a fit and its standard errors, beside statsmodels in one run. The large data sets are simulated.

python benchmarks/fitting.py [--cpu]

With --cpu, it measures processor time and not elapsed time, which is steadier on a busy machine.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

from mlrlib import lm, load_housing, ols, simulate

CLOCK = time.process_time if "--cpu" in sys.argv else time.perf_counter
N, P, REFITS = 1_000_000, 20, 10_000
HOUSING = "price_per_unit_area ~ age + distance_to_transit + num_stores"


def compare(task: str, ours: Callable[[], Any], peer: Callable[[], Any], rounds: int, rtol: float = 1e-8) -> None:
    """Print each one's best time. The two take turns, so that both meet the same load."""
    np.testing.assert_allclose(ours(), peer(), rtol=rtol)
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(rounds):
        for run, record in zip((ours, peer), times, strict=True):
            start = CLOCK()
            run()
            record.append(CLOCK() - start)
    our_time, peer_time = map(min, times)
    print(f"| {task} | {1000 * our_time:,.1f} ms | {1000 * peer_time:,.1f} ms | {peer_time / our_time:.1f}× |")


def refit_in_a_loop(X: np.ndarray, beta: np.ndarray, sigma: float) -> np.ndarray:
    rng, mean = np.random.default_rng(0), X @ beta
    return np.mean([sm.OLS(mean + rng.normal(0, sigma, len(X)), X).fit().bse for _ in range(REFITS)], axis=0)


def main() -> None:
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(N), rng.normal(size=(N, P))])
    y = X @ rng.normal(size=P + 1) + rng.normal(size=N)
    w = rng.uniform(0.5, 2, N)
    shifted = np.column_stack([X[:, 0], X[:, 1:] + 10])  # ill-conditioned enough to need a second pass
    table = pd.DataFrame(X[:, 1:]).add_prefix("x")
    formula, table["y"] = f"y ~ {' + '.join(table.columns)}", y
    housing = load_housing()
    fit = lm(HOUSING, housing)

    print("| Task | mlrlib | statsmodels | Ratio |\n|---|---|---|---|")
    size = f"n = {N:,}, p = {P}"
    on_arrays: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "Arrays": (lambda: ols(X, y).std_error, lambda: sm.OLS(y, X).fit().bse),
        "Weighted": (lambda: ols(X, y, weights=w).std_error, lambda: sm.WLS(y, X, weights=w).fit().bse),
        "HC3": (lambda: ols(X, y).robust("HC3").std_error, lambda: sm.OLS(y, X).fit(cov_type="HC3").bse),
        "Arrays, far from 0": (lambda: ols(shifted, y).std_error, lambda: sm.OLS(y, shifted).fit().bse),
    }
    for task, (ours, peer) in on_arrays.items():
        compare(f"{task}, {size}", ours, peer, 3)
    compare(f"Formula, {size}", lambda: lm(formula, table).std_error, lambda: smf.ols(formula, table).fit().bse, 3)
    compare(
        "Formula, housing", lambda: lm(HOUSING, housing).std_error, lambda: smf.ols(HOUSING, housing).fit().bse, 200
    )
    compare(
        f"{REFITS:,} simulated refits, housing",
        lambda: simulate(fit, repeats=REFITS).std_error.mean(),
        lambda: refit_in_a_loop(fit.X.to_numpy(), fit.coef.to_numpy(), fit.sigma),
        rounds=3,
        rtol=0.01,  # the two draw different random numbers
    )

    print("\nPeak extra memory, in multiples of the size of X")
    for task, (ours, _) in on_arrays.items():
        tracemalloc.start()
        ours()
        print(f"{task}: {tracemalloc.get_traced_memory()[1] / X.nbytes:.2f}")
        tracemalloc.stop()


if __name__ == "__main__":
    main()
