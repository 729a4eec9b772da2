"""Change the right answers to the function exercises in small ways, and list the changes that still pass.

    python -m benchmarks.mutants [--seeds 10] [--all] [EXERCISE ...]

A changed answer is a mutant, and one that passes is a survivor. If a survivor is still a right answer, it is
called equivalent: record its change in tests/data/equivalent_mutants.json, under the reason. If it is wrong, strengthen
the exercise's cases.
"""

import argparse
import ast
import json
import math
import re
import signal
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from autograder import materials
from autograder.checking.attempt import attempt, silenced
from autograder.checking.compare import is_same
from autograder.checking.replay.functions import global_names
from autograder.checking.trial import Trial
from autograder.exercises import catalogue, load
from benchmarks.mutations import mutants_of

_TESTS = Path(__file__).parents[1] / "tests"
_IMPORTS = {"np": np, "pd": pd, "stats": stats, "math": math}
#: A mutant that needs more CPU time than this for one case is taken to be in an endless loop.
_SECONDS = 2
#: Changes to a whole argument or result. One that has no effect shows that the cases are all alike in that way.
_DISTORTIONS: dict[str, Callable[[Any], Any]] = {
    "abs({})": np.abs,
    "-abs({})": lambda value: -np.abs(value),
    "round({})": np.round,
    "sort({})": lambda value: np.sort(value, axis=0),
    "minimum({}, 1)": lambda value: np.minimum(value, 1),
    "maximum({}, 1)": lambda value: np.maximum(value, 1),
}


@dataclass(frozen=True)
class RightAnswer:
    exercise: str
    #: Code that defines the function, under the exercise's name.
    source: str
    #: What that code may use.
    variables: dict[str, Any]

    def function(self, source: str) -> Any:
        """The function that this source, or a mutant of it, defines."""
        variables = dict(self.variables)
        with silenced():  # Python warns of some mutants as it compiles them
            exec(source, variables)
        return variables[self.exercise]


def function_exercises() -> list[str]:
    return [name for name, exercise in catalogue().items() if exercise.cases]


@cache
def right_answers() -> list[RightAnswer]:
    answers = [*_worked_solutions(), *_model_written_answers()]
    for path in materials.exercise_files():
        answers += _problem_set_solutions(path.with_name("text.md"))
        answers += _answers_for_tests(path.with_name("answers.py"))
    return answers


def _worked_solutions() -> Iterator[RightAnswer]:
    for name in function_exercises():
        if solution := catalogue()[name].solution:
            yield RightAnswer(name, textwrap.dedent(solution), _IMPORTS)


def _model_written_answers() -> Iterator[RightAnswer]:
    for path in sorted((_TESTS / "data").glob("answers_*.json")):
        for answer in json.loads(path.read_bytes()):
            if answer.get("identity", "<right>") == "<right>" and answer["exercise"] in function_exercises():
                yield RightAnswer(answer["exercise"], answer["source"], _IMPORTS)


def _problem_set_solutions(text: Path) -> Iterator[RightAnswer]:
    notebook = dict(_IMPORTS)
    question = r"<!-- question: (\w+),[^>]*>\s*```\{code-cell\} ipython3\n(.*?)```"
    for name, source in re.findall(question, text.read_text(encoding="utf-8"), re.DOTALL):
        if name in function_exercises():
            exec(source, notebook)  # a later solution may call this one
            yield RightAnswer(name, source, notebook)


def _answers_for_tests(path: Path) -> Iterator[RightAnswer]:
    """Those in the table RIGHT, each with the helpers that it calls."""
    variables = _IMPORTS | vars(load(_TESTS / "by_hand.py")) | vars(load(path))
    statements = [node for file in (_TESTS / "by_hand.py", path) for node in ast.parse(file.read_bytes()).body]
    helpers = {node.name: ast.unparse(node) for node in statements if isinstance(node, ast.FunctionDef)}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name("RIGHT")], ast.Dict(keys, values)):
                for key, answers in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant) and key.value in function_exercises():
                        assert isinstance(answers, ast.List), f"write out the right answers to {key.value!r} as a list"
                        for answer in answers.elts:
                            expression = ast.unparse(answer)
                            lines = [*_helpers_of(expression, helpers), f"{key.value!s} = {expression}"]
                            yield RightAnswer(str(key.value), "\n".join(lines), variables)


def _helpers_of(expression: str, helpers: dict[str, str]) -> list[str]:
    """The definitions that an expression needs, in the order of their files."""
    needed: set[str] = set()
    sources = [expression]
    for source in sources:  # which grows as we go
        code = compile(source, "<answer>", "exec")
        found = helpers.keys() & {*global_names(code), *code.co_names} - needed
        needed |= found
        sources += [helpers[name] for name in found]
    return [source for name, source in helpers.items() if name in needed]


def mutants(name: str) -> Iterator[tuple[str, Any]]:
    """Each mutant of each right answer to this exercise, as its change and its function."""
    parameters = catalogue()[name].parameters
    answers = [answer for answer in right_answers() if answer.exercise == name]
    for answer in answers:
        for mutant in mutants_of(answer.source, parameters):
            try:
                yield mutant.change, answer.function(mutant.source)
            except (SyntaxError, NameError):
                continue  # it cannot even be defined
    right = answers[0].function(answers[0].source)
    for wording, distort in _DISTORTIONS.items():
        yield f"result → {wording.format('result')}", partial(_with_result_changed, right, distort)
        for i, parameter in enumerate(parameters):
            yield f"{parameter} → {wording.format(parameter)}", partial(_with_argument_changed, right, distort, i)


def _with_result_changed(function: Any, change: Any, *case: Any) -> Any:
    result = function(*case)
    return tuple(map(change, result)) if isinstance(result, tuple) else change(result)


def _with_argument_changed(function: Any, change: Any, i: int, *case: Any) -> Any:
    return function(*case[:i], change(case[i]), *case[i + 1 :])


def trials(name: str, seeds: int) -> list[Trial]:
    """The visible cases, and then the hidden cases of some courses."""
    return [Trial(name, catalogue()[name], secret) for secret in ["", *map(str, range(1, seeds))]]


def passes(function: Any, trial: Trial) -> bool:
    """What `check` would decide. This is quicker, as it stops at the first wrong case and looks for no cause."""
    signal.signal(signal.SIGVTALRM, _stop)
    for case, expected in zip(trial.cases or (), trial.expected, strict=True):
        signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS)
        run = attempt(function, [case], {})
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if run.failure or not is_same(run.answers[0], expected, trial.exercise.tolerance):
            return False
    return True


def _stop(*_: Any) -> None:
    raise TimeoutError


@dataclass(frozen=True)
class Survivor:
    change: str
    passes_visible: bool
    seeds_passed: int


def survivors(changed: Sequence[tuple[str, Any]], tried: Sequence[Trial]) -> Iterator[Survivor]:
    for change, function in changed:
        passed = [passes(function, trial) for trial in tried]
        if any(passed):
            yield Survivor(change, passed[0], sum(passed))


def equivalent_changes(name: str) -> set[str]:
    by_reason = json.loads((_TESTS / "data" / "equivalent_mutants.json").read_bytes())
    return {change for by_exercise in by_reason.values() for change in by_exercise.get(name, [])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("exercises", nargs="*", metavar="EXERCISE")
    parser.add_argument("--seeds", type=int, default=1, help="how many sets of cases to try, with the visible ones")
    parser.add_argument("--all", action="store_true", help="list the equivalent mutants too")
    options = parser.parse_args()
    if unknown := sorted(set(options.exercises) - set(function_exercises())):
        parser.error(f"there is no function exercise called {unknown[0]!r}")
    answer_count = mutant_count = equivalent_count = 0
    wrong: list[Survivor] = []
    for name in options.exercises or function_exercises():
        tried = trials(name, options.seeds)
        for answer in right_answers():
            if answer.exercise == name:
                answer_count += 1
                if not all(passes(answer.function(answer.source), trial) for trial in tried):
                    print(f"{name}: this right answer fails:\n{answer.source}")
        changed = list(mutants(name))
        mutant_count += len(changed)
        equivalent = equivalent_changes(name)
        for survivor in survivors(changed, tried):
            is_equivalent = survivor.change in equivalent and survivor.seeds_passed == len(tried)
            if is_equivalent:
                equivalent_count += 1
            else:
                wrong.append(survivor)
            if options.all or not is_equivalent:
                print(f"{name}: {survivor.change}  [passes on {survivor.seeds_passed} of {len(tried)}]", flush=True)
    print(f"{mutant_count} mutants of {answer_count} right answers, and {equivalent_count} are equivalent")
    visible_count = sum(survivor.passes_visible for survivor in wrong)
    print(f"{len(wrong)} others pass on some seed, and {visible_count} of those pass the visible cases")


if __name__ == "__main__":
    main()
