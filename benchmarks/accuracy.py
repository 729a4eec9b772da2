"""Correct digits on NIST's linear least squares problems, beside statsmodels.

python benchmarks/accuracy.py FOLDER      FOLDER holds the Statistical Reference Datasets' .dat files
"""

import argparse
import re
import warnings
from pathlib import Path

import numpy as np
import statsmodels.api as sm

from mlrlib import ols
from mlrlib.arrays import Array


def read_problem(path: Path) -> tuple[Array, Array, Array]:
    """X, y, and the certified estimates and standard errors as two rows."""
    text = path.read_text()
    certified = re.findall(r"^\s*B(\d+)\s+(\S+)\s+(\S+)\s*$", text, re.MULTILINE)
    data = np.loadtxt(text.rpartition("Data:")[2].splitlines()[1:])
    y, x = data[:, 0], data[:, 1:]
    powers = [int(number) for number, _, _ in certified]
    X = x ** np.array(powers) if x.shape[1] == 1 else np.column_stack([np.ones(len(y)), x])
    return X, y, np.array([row[1:] for row in certified], dtype=float).T


def correct_digits(ours: Array, certified: Array) -> float:
    """The least log relative error, or absolute where the certified value is 0. NIST certifies 15 digits."""
    error = np.abs(np.asarray(ours) - certified) / np.where(certified == 0, 1, np.abs(certified))
    return float(np.clip(-np.log10(max(error.max(), 1e-15)), 0, 15))


def main() -> None:
    parser = argparse.ArgumentParser(description="Correct digits on NIST's linear least squares problems.")
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.glob("*.dat"))
    if not paths:
        parser.error("that folder has no .dat files")
    print("| File | mlrlib: coefficients | standard errors | statsmodels: coefficients | standard errors |")
    print("|---|---|---|---|---|")
    for path in paths:
        X, y, (coef, std_error) = read_problem(path)
        with warnings.catch_warnings(action="ignore"):
            ours, peer = ols(X, y), sm.OLS(y, X).fit()
        pairs = [(ours.coef, coef), (ours.std_error, std_error), (peer.params, coef), (peer.bse, std_error)]
        print(f"| {path.stem} | " + " | ".join(f"{correct_digits(*pair):.1f}" for pair in pairs) + " |")


if __name__ == "__main__":
    main()
