"""Write an exercise's cells from one line of a text, so that nobody types them by hand.

<!-- exercise: name -->             in a lecture: any options, a cell for the answer and its check, and a cell for help
<!-- question: name, 2 points -->   in a problem set: the code cell below becomes the answer, and a test follows it.
                                    A multiple-choice question needs no such cell
<!-- practice -->                   in a lecture: the closing section, with a question from the lecture's drills
"""

import re
import textwrap

from autograder import Exercise
from autograder.exercises import find

_EXERCISE = re.compile(r"^<!-- exercise: (\w+) -->$", re.MULTILINE)
_QUESTION = re.compile(
    r"^<!-- question: (\w+), ([\d.]+) points? -->(?:\n+```\{code-cell\} ipython3\n(?!---)(.*?)\n```)?$",
    re.MULTILINE | re.DOTALL,
)
_PRACTICE = """\
+++

## Practice

Here are exam-style questions on this lecture, with new numbers each time. Work on paper, and give at least three
significant figures. You may type arithmetic, such as `(55.2 - 53.6) / 2`, in place of a number. If you make one of
the common mistakes, the checker names it. Every question has a worked solution.

```{{code-cell}} ipython3
from autograder import practice

practice({lecture})  # with no number, it chooses what you most need from all the lectures that you have started
```"""


def with_practice(text: str, lecture: int) -> str:
    return text.replace("<!-- practice -->", _PRACTICE.format(lecture=lecture))


def with_exercises(text: str) -> str:
    text = _EXERCISE.sub(lambda match: _lecture_exercise(match[1]), text)
    text = _QUESTION.sub(lambda match: _problem_set_question(*match.groups()), text)
    if unread := re.search(r"<!-- (exercise|question)\b.*", text):
        raise SystemExit(f"Cannot read {unread[0]}. See docs/authoring.md for how to write it.")
    return text


def _lecture_exercise(name: str) -> str:
    exercise = find(name)
    answer = f'{_placeholder(name, exercise)}\n\ncheck("{name}", {name})'
    help_cell = f'# Stuck? Remove the # from a line and run this cell.\n#hint("{name}")\n#solution("{name}")'
    return _paragraphs(_options(exercise), _code_cell(answer), _code_cell(help_cell))


def _placeholder(name: str, exercise: Exercise) -> str:
    if exercise.derivation:
        declared = exercise.derivation
        ends = f"{declared.start}\n..." if declared.start else f"...\n{declared.goal}"
        lines = exercise.outline or declared.flawed or ends
        return f'{name} = r"""\n{textwrap.dedent(lines).strip()}\n"""'
    if exercise.cases:
        parameters = ", ".join(exercise.parameters)
        return f"def {name}({parameters}):\n    raise NotImplementedError  # replace this line with your code\n"
    return f"{name} = ..."


def _problem_set_question(name: str, points: str, solution: str | None) -> str:
    exercise, wording = find(name), ""
    if exercise.option_texts and solution is None:
        wording = _paragraphs(_options(exercise), f"Set `{name}` to your letter, in quotes.")
        solution = f'{name} = ...\n### BEGIN SOLUTION\n{name} = "{exercise.reference()}"\n### END SOLUTION'
    if solution is None:
        raise SystemExit(f"The question {name!r} needs a code cell with its solution, just below it.")
    answer = _code_cell(solution, nbgrader=f"grade_id: {name}-answer, solution: true")
    test = _code_cell(_test(name, exercise), nbgrader=f"grade_id: {name}, grade: true, locked: true, points: {points}")
    return _paragraphs(wording, answer, test)


def _test(name: str, exercise: Exercise) -> str:
    if exercise.cases:
        hidden = f'### BEGIN HIDDEN TESTS\ncheck("{name}", {name}, hidden=True)\n### END HIDDEN TESTS'
        return f'check("{name}", {name})\n{hidden}'
    # A value may depend on something of the student's, such as their id.
    return f"""check("{name}", {", ".join([name, *exercise.parameters])})"""


def _options(exercise: Exercise) -> str:
    lettered = zip(exercise.options, exercise.option_texts, strict=False)
    return "\n".join(f"- **({letter})** {text}" for letter, text in lettered)


def _code_cell(code: str, nbgrader: str = "") -> str:
    metadata = f"---\nnbgrader: {{{nbgrader}}}\n---\n" if nbgrader else ""
    return f"```{{code-cell}} ipython3\n{metadata}{code}\n```"


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)
