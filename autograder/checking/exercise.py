"""An exercise is data. One engine runs them all, in the notebook and in the grader."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.derivations.setting import Derivation

#: The arguments of one call.
Case = tuple[Any, ...]


@dataclass(frozen=True)
class Tolerance:
    """How far each number may be from the right one. The three allowances add up.

    By default each number is judged against its own size, so a tiny slope or p-value cannot pass as 0.
    """

    relative: float = 1e-6
    #: A share of the largest number in the answer, for entries that are 0 in exact arithmetic.
    of_largest: float = 0.0
    absolute: float = 0.0
    #: If this is set, a number need only round to the right one. `Exercise.decimals` sets it.
    decimals: int | None = None


#: For residuals, hat matrices and the like, whose entries share one scale.
SHARED_SCALE = Tolerance(of_largest=1e-7)


@dataclass(frozen=True)
class Mistake:
    """A wrong method. It is recognised when a student's answers match it on every case.

    If it raises an exception, it is recognised by the student's code raising the same one.
    """

    answer: Callable[..., Any]
    #: Explains the statistics, without giving the code.
    message: str
    #: Where to reread, as "lecture N, Heading". By default, the exercise's own `see`.
    see: str = ""
    #: The share of the points that this mistake still earns.
    credit: float = 0.0


@dataclass(frozen=True)
class Property:
    """Something that is true of every right answer, such as that a hat matrix is idempotent."""

    #: Takes an answer as an array, and the design matrix among its arguments, which is empty if there is none.
    holds: Callable[[Any, Any], Any]
    #: What to tell a student whose answer lacks it.
    message: str


@dataclass(frozen=True)
class Option:
    """One option of a multiple-choice question. A wrong one comes with the reason that it is wrong."""

    text: str
    why_wrong: str = ""
    is_right: bool = False


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """A function to write, if it has `cases`, or else a value to find.

    `reference` gives the right answer: a number, an array, a Series, a DataFrame, a word, a set of words, True or
    False, or a tuple or dict of these.
    """

    reference: Callable[..., Any]
    #: Draws the inputs to try. Put the smallest first, as it is shown when the answer is wrong.
    cases: Callable[[np.random.Generator], Sequence[Case]] | None = None
    #: The name of a `PersonalData`. The reference and the mistakes then take the student's table.
    data: str = ""
    mistakes: Sequence[Mistake] = ()
    properties: Sequence[Property] = ()
    #: From a nudge to nearly the method.
    hints: Sequence[str] = ()
    see: str = ""
    #: What to take away, shown with a right answer or the solution.
    remark: str = ""
    #: Worked code, for lecture exercises. A problem set's exercises have none.
    solution: str = ""
    tolerance: Tolerance = Tolerance()
    #: The number of decimal places that the question asks for. It takes the place of `tolerance`.
    decimals: int | None = None
    #: The only words that the answer may be, for a question with options.
    options: Sequence[str] = ()
    #: The wording of each of those options, if the notebook is to be written from it.
    option_texts: Sequence[str] = ()
    #: The lines that a derivation's cell holds at first. By default, its flawed proof or else its start.
    outline: str = ""
    #: Whether a function must do its own work, and not call mlrlib, statsmodels or scikit-learn.
    from_scratch: bool = True
    #: Earlier functions that this one may call. A right version stands in for any that is wrong.
    builds_on: Sequence[str] = ()
    #: What to prove, if the answer is the text of a derivation.
    derivation: Derivation | None = None
    #: For an instructor's own exercise: whether students can check it in full, and have its hints.
    shared: bool = False
    #: Set only in a student's copy of a shared value, which has no code to change: see `shared.py`.
    neighbours: Sequence[tuple[str, str, str, Any]] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.data, str):
            raise TypeError('data takes the name of a PersonalData in quotes, as in data="my_table"')
        if self.data and (self.cases or self.derivation):
            raise ValueError("only a value can depend on personal data, and not a function or a derivation")
        if self.decimals is not None:
            object.__setattr__(self, "tolerance", Tolerance(relative=1e-12, decimals=self.decimals))

    @property
    def parameters(self) -> list[str]:
        """Those of the reference. For a value, they are what it depends on, such as the student's id."""
        return list(inspect.signature(self.reference).parameters)

    @property
    def is_from_scratch(self) -> bool:
        """A value may come from any library."""
        return self.from_scratch and self.cases is not None

    @property
    def is_value(self) -> bool:
        """As against a function, a choice or a derivation."""
        return self.cases is None and not self.options and not self.derivation


@dataclass(frozen=True)
class PracticeData:
    """A simulated table. The grader makes it in its own process, because the recipe gives the answers away."""

    #: Takes the student's id.
    make: Callable[[str], pd.DataFrame]
    needs_id: bool = False


@dataclass(frozen=True)
class PersonalData:
    """A table that differs from student to student. `mlr release` draws them all, and hands out only the tables."""

    #: The recipe, which takes a random generator and returns one student's table.
    draw: Callable[[np.random.Generator], pd.DataFrame]


def choice(right: str, wrong: Mapping[str, str], **details: Any) -> Exercise:
    """A concept question. `wrong` maps each other option to the reason that it is wrong."""

    def option(word: str) -> Callable[[], str]:
        return lambda: word

    mistakes = [Mistake(option(word), reason) for word, reason in wrong.items()]
    return Exercise(reference=option(right), mistakes=mistakes, options=sorted([right, *wrong]), **details)


def multiple_choice(*options: Option, **details: Any) -> Exercise:
    """A concept question whose options are lettered (a), (b) and so on, in this order."""
    by_letter = dict(zip(ascii_lowercase, options, strict=False))
    right = [letter for letter, option in by_letter.items() if option.is_right]
    if len(right) != 1:
        raise ValueError(f"exactly one option must have is_right=True, and {len(right)} do")
    wrong = {
        letter: option.why_wrong or "This is not the right option."
        for letter, option in by_letter.items()
        if not option.is_right
    }
    return choice(right[0], wrong, option_texts=[option.text for option in options], **details)


def derivation(start: str = "", goal: str = "", **details: Any) -> Exercise:
    """A proof to write. `details` are fields of `Derivation`, and the hints, see, remark and solution of `Exercise`."""
    setting = {field.name: details.pop(field.name) for field in fields(Derivation) if field.name in details}
    return Exercise(reference=lambda: goal, derivation=Derivation(start, goal, **setting), **details)
