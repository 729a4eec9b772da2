"""Every drill of the course is fair, and its key agrees with a second route. MLR_TEST_SEEDS=300 tries more seeds."""

import os
import re
from functools import cache

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from autograder.exercises import load
from autograder.materials.route import SOURCE, stages
from autograder.materials.skills import skills
from autograder.questions import Choice, Drill, Number, rounded
from autograder.questions.catalogue import find_drill
from autograder.questions.drill import mistake_name
from autograder.questions.fairness import try_drill
from autograder.questions.figures import PICTURE
from autograder.questions.judging import Result, judge
from tests.shown import Shown

SEEDS = range(1, 1 + int(os.environ.get("MLR_TEST_SEEDS", "12")))
pytestmark = pytest.mark.parametrize("name", skills())


@cache
def report(name):
    return try_drill(find_drill(name), SEEDS)


def result_of(question, position, answer):
    """The reply to one part, when the others are answered rightly."""
    answers = [part.answer for part in question.parts]
    answers[position] = answer
    return judge(question, answers)[position]


def test_it_is_fair(name):
    assert report(name).faults == []


def test_right_answers_are_accepted_and_each_mistake_is_named(name):
    for question in report(name).questions:
        for position, part in enumerate(question.parts):
            spellings = (lambda answer: answer,)
            if isinstance(part, Number):
                spellings += (lambda answer: rounded(answer, 3), lambda answer: f"{answer:.4f}".replace(".", ","))
                spellings = spellings[: 3 if min(map(abs, [part.answer, *part.mistakes])) > 0.1 else 2]
            if isinstance(part, Number) and part.accepted[0] == part.accepted[1]:
                spellings = spellings[:1]
            for spelt in spellings:
                assert result_of(question, position, spelt(part.answer)).result is Result.RIGHT
                for wrong, explanation in part.mistakes.items():
                    assert result_of(question, position, spelt(wrong)).message == explanation


def test_its_mistakes_have_names_that_can_be_listed_in_a_terminal(name):
    for question in report(name).questions:
        assert any(part.mistakes for part in question.parts)
        for part in question.parts:
            for explanation in part.mistakes.values():
                assert re.fullmatch(r"[^$\\\n*`]{15,110}\.", mistake_name(explanation))


def test_it_names_a_section_that_exists(name):
    folders = {stage.number: stage.folder for stage in stages() if not stage.is_problem_set}
    for see in {question.see for question in report(name).questions}:
        number, heading = re.fullmatch(r"lecture (\d+), ([A-Za-z '-]+)", see).groups()
        assert f"# {heading}\n" in (SOURCE / folders[int(number)] / "text.md").read_text(encoding="utf-8")


def test_it_is_listed_as_it_is_defined(name):
    skill = skills()[name]
    defined = {value.name: value.title for value in vars(load(skill.file)).values() if isinstance(value, Drill)}
    assert defined == {other.name: other.title for other in skills().values() if other.file == skill.file}


def test_its_key_agrees_with_a_second_route(name, monkeypatch):
    solve = getattr(load(skills()[name].file.with_name("drill_answers.py")), name)
    drawn, draw = [], FigureCanvasAgg.draw
    monkeypatch.setattr(FigureCanvasAgg, "draw", lambda canvas: (drawn.append(canvas.figure), draw(canvas)))
    for seed, question in zip(SEEDS, report(name).questions, strict=True):
        axes = []
        if PICTURE.search(question.text):
            find_drill(name).draw(seed)
            axes = [one for figure in drawn[-len(PICTURE.findall(question.text)) :] for one in figure.axes]
            drawn.clear()
        options = [part.by_letter if isinstance(part, Choice) else {} for part in question.parts]
        answers = solve(
            Shown(PICTURE.sub(r"\1", question.text), [part.prompt for part in question.parts], options, axes)
        )
        assert {reply.result for reply in judge(question, answers)} == {Result.RIGHT}, (seed, answers)
