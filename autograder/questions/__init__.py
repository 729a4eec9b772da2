"""The tools for writing a drill, which is a function from a random generator to a question. See docs/drills.md.

A question is plain data. The notebook, the book, a paper and a quiz all display that data.
"""

from autograder.questions.critical_values import critical_t
from autograder.questions.drill import Drill, drill, require
from autograder.questions.figures import figure, new_axes
from autograder.questions.numbers import bracketed, decimals_for, digits, rounded, signed, with_zeros
from autograder.questions.parts import choice, count, number
from autograder.questions.printouts import Printout, printout
from autograder.questions.question import Choice, Decision, Number, Question
from autograder.questions.settings import Factor, Setting, Variable
from autograder.questions.studies import Study, pick, pick_several, study
from autograder.questions.tables import Quantiles, chi_squared_table, f_table, matrix, t_table, table
from autograder.questions.words import joined, listed

__all__ = [
    "Choice",
    "Decision",
    "Drill",
    "Factor",
    "Number",
    "Printout",
    "Quantiles",
    "Question",
    "Setting",
    "Study",
    "Variable",
    "bracketed",
    "chi_squared_table",
    "choice",
    "count",
    "critical_t",
    "decimals_for",
    "digits",
    "drill",
    "f_table",
    "figure",
    "joined",
    "listed",
    "matrix",
    "new_axes",
    "number",
    "pick",
    "pick_several",
    "printout",
    "require",
    "rounded",
    "signed",
    "study",
    "t_table",
    "table",
    "with_zeros",
]
