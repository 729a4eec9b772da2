"""Answers to the exercises, written as a student would and without mlrlib's fitting. One module for each topic.

Each module has two tables, keyed by the exercise's name:

RIGHT   a list of right answers
WRONG   a list of (wrong answer, a phrase from the message that it should get)

For a question that asks for a value, an answer is a function that returns the value.
"""

from importlib import import_module
from pkgutil import iter_modules

_MODULES = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
RIGHT = {name: answers for module in _MODULES for name, answers in module.RIGHT.items()}
WRONG = {name: answers for module in _MODULES for name, answers in module.WRONG.items()}
