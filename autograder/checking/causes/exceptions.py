"""Explain the exceptions that students meet most often, in plain words."""

import re

from autograder.checking.attempt import Failure
from autograder.checking.causes.finding import Finding

_FROM_R_OR_MATLAB = (
    "nrow|ncol|dim|length|numel|size|cbind|rbind|crossprod|rowSums|colSums|rowMeans|colMeans|lm|fitlm|regress|cor|"
    "cov2cor|rep|seq|[pq](?:t|f|norm|chisq)|(?:t|f|norm|chi2)(?:inv|cdf)|TRUE|FALSE"
)
#: A pattern for the exception's text, and what it means. Each {} is a group of the pattern.
_MEANINGS = (
    (
        rf"NameError: name '({_FROM_R_OR_MATLAB})' is",
        "`{}` is a name from R or MATLAB, and Python does not have it. Look for its counterpart in NumPy or SciPy.",
    ),
    (
        r"unexpected keyword argument '(\w+)'",
        "This function has no option called `{}`. Its options may differ from those in R or in another library.",
    ),
    (
        r"solve\(\) missing 1 required",
        "NumPy's `solve` needs a right-hand side. It does not invert a matrix, as R's does.",
    ),
    (r"Incompatible dimensions", "`lstsq` needs a matrix and a response that have the same number of rows."),
    (
        r"only integers, slices|indices must be integers|cannot be interpreted as an integer",
        "An index or a size must be an integer, and this is not one. `/` gives a float, even for whole numbers.",
    ),
    (
        r"list (?:assignment )?index out of range",
        "This position is not in the list. A list does not grow when you assign beyond its end, and Python "
        "counts from 0.",
    ),
    (
        r"setting an array element with a sequence",
        "This puts an array where there is room for only one number, or joins parts of different lengths.",
    ),
    (r"matrices are not aligned", "pandas multiplies tables by matching their labels, and these labels differ."),
    (r"bitwise_xor|for \^", "`^` is not a power in Python. It is a bitwise operation on whole numbers."),
    (
        r"matmul: Input operand \d does not have enough dim",
        "One side of `@` is a single number. To multiply by a number, use `*`.",
    ),
    (
        r"matmul: Input operand|not aligned|solve1?: Input operand",
        "These matrices cannot be multiplied. The left one must have as many columns as the right one has rows.",
    ),
    (
        r"could not be broadcast|could not broadcast",
        "These arrays have different shapes, so they cannot be combined entry by entry.",
    ),
    (
        r"Last 2 dimensions of the array must be square",
        "`inv` and `solve` need a square matrix, and this one is not square.",
    ),
    (r"\d-dimensional array given. Array must be", "This needs a matrix, but was given a vector or a number."),
    (
        r"Singular matrix",
        "This matrix is singular, so it has no inverse. "
        "Is a column repeated, such as the column of ones? Are the factors in the wrong order?",
    ),
    (
        r"all the input array|same number of dimensions",
        "The arrays that you join have shapes that do not fit together. A 1-D array is not a column.",
    ),
    (
        r"index (-?\d+) is out of bounds for axis \d+ with size (\d+)",
        "There is no index {} in an array of length {}. Python counts from 0, so it stops at the length minus 1.",
    ),
    (r"too many indices", "This gives more indices than the array has dimensions."),
    (
        r"tuple index out of range",
        "This asks for a dimension that the array does not have. A 1-D array has no `shape[1]`.",
    ),
    (
        r"only (?:length-1|size-1|0-dimensional) arrays can be converted",
        "This needs one number, but was given an array. Functions from `math` take one number. NumPy's take arrays.",
    ),
    (
        r"truth value of an? \w+.* is ambiguous",
        "`if`, `min` and `max` need a single True or False, but this compares a whole array.",
    ),
    (
        r"'builtin_function_or_method'|'method'",
        "A method is not called here, because the brackets after its name are missing.",
    ),
    (
        r"'(tuple|int|float|numpy[.\w]*)' object is not callable",
        "Round brackets make Python call this {} as a function. Use square brackets to index, and `*` to multiply.",
    ),
    (
        r"(?:ndarray|float\d*)' object has no attribute '(?:sf|cdf|ppf|isf)'",
        "One of your variables has the name of a distribution. Write `stats.` before the distribution's name.",
    ),
    (
        r"'numpy.ndarray' object has no attribute '(\w+)'",
        "This is a NumPy array, which has no `{}`. That may be a pandas method, or a NumPy function.",
    ),
    (
        r"'(list|tuple)' object has no attribute|can't multiply sequence|for [^:]+: .*'(?:list|tuple)'",
        "This is a Python list or tuple, not an array, so array arithmetic does not work on it.",
    ),
    (
        r"'NoneType'",
        "Something here is None. A function with no `return` gives None, as do methods such as `sort` and `append`.",
    ),
    (
        r"module '([\w.]+)' has no attribute '(\w+)'",
        "`{}` has nothing called `{}`. Check the spelling, and whether it is in a submodule such as `linalg`.",
    ),
    (
        r"NameError: name '(\w+)'|local variable '(\w+)'",
        "`{}` has no value at this point. It is misspelt, not imported, or not yet computed.",
    ),
    (r"missing \d+ required positional argument.*: (.*)", "This call is missing an argument: {}."),
    (
        r"takes \d+ positional arguments? but",
        "The function is given more arguments than it takes. Keep the `def` line as the question gives it.",
    ),
    (r"(\w+)\(\) takes (?:from )?\d", "`{}` is given the wrong number of arguments."),
    (r"values to unpack", "The number of values here differs from the number of names that they are assigned to."),
    (r"ZeroDivisionError", "This divides by 0."),
    (r"KeyError: (.{1,40})", "There is no label {} here. A table is indexed by its labels, and an array by position."),
)


def in_plain_words(failure: Failure) -> Finding | None:
    if "name 't' is" in failure.message and re.search(r"(?<![\w.])t\(\w+\)", failure.line):
        return Finding("`t()` is R's transpose, and Python does not have it. An array has the attribute `T`.")
    for pattern, meaning in _MEANINGS:
        if match := re.search(pattern, str(failure)):
            shapes = f" On this line, {failure.shapes}." if failure.shapes and failure.kind != "NameError" else ""
            details = [group for group in match.groups() if group]
            return Finding(meaning.format(*details) + shapes, cause=meaning.replace("{}", "…"))
    return None
