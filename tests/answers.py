"""Gather the answers.py of every lecture and problem set. They are written as a student would, without mlrlib's fits.

Each file has two tables, keyed by the exercise's name:

RIGHT   a list of right answers
WRONG   a list of (wrong answer, a phrase from the message that it should get)

For a question that asks for a value, an answer is a function that returns the value.
"""

from autograder import materials
from autograder.exercises import load

BY_FOLDER = {path.parent.name: load(path) for path in sorted(materials.SOURCE.glob("*/answers.py"))}
RIGHT = {name: answers for module in BY_FOLDER.values() for name, answers in module.RIGHT.items()}
WRONG = {name: answers for module in BY_FOLDER.values() for name, answers in module.WRONG.items()}
