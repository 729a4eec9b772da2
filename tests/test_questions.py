"""Writing a drill, drawing from it, and judging what is typed."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from autograder import drills, practice
from autograder.common.errors import CourseError
from autograder.questions import (
    Decision,
    Question,
    Variable,
    choice,
    count,
    critical_t,
    digits,
    drill,
    number,
    printout,
    require,
    t_table,
    with_zeros,
)
from autograder.questions.arithmetic import NoValue, readings
from autograder.questions.drill import DrillError
from autograder.questions.fairness import try_drill
from autograder.questions.judging import judge
from autograder.questions.rendering import to_html
from mlrlib import lm, load_nyc
from tests.helpers import command

ROOT = Path(__file__).resolve().parents[1]
TYPED = json.loads((ROOT / "tests/data/typed_numbers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("typed", "values"), TYPED["readable"].items())
def test_arithmetic_is_read(typed, values):
    assert readings(typed) == pytest.approx(values)


@pytest.mark.parametrize(("typed", "phrase"), [(t, phrase) for phrase, all in TYPED["unreadable"].items() for t in all])
def test_anything_else_gets_a_plain_message(typed, phrase):
    with pytest.raises(NoValue, match=phrase):
        readings(typed)


def test_no_typed_text_raises_another_error():
    rng = random.Random(1)
    pieces = [*"0123456789.,+-*/^()% e√²=\n\0'", "sqrt(", "log(", "abs", "**", "not ", "part1", "lambda", "𝟙"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 9))) for _ in range(5000)]
    read = 0
    for text in [*texts, "(" * 199, "-" * 199 + "1", "9" * 200, "1+" * 10**6]:
        try:
            read += all(isinstance(value, float) for value in readings(text))
        except NoValue as problem:
            assert str(problem).startswith("This ")
    assert 100 < read < len(texts)


@drill("A t-test")
def fixed_test(rng):
    estimate = number("Estimate?", 12.0, working="w", mistakes=[(-12, "You lost the sign. Keep it.")])
    t = number("t?", 3.0, working="w", points=2, from_earlier="part1 / 4", mistakes={48: "You multiplied."})
    decision = Decision("abs(part2)", 2.0, above="Reject", below="Retain")
    conclusion = choice("So?", "Reject", wrong=[("Retain", "You retained.")], working="w", from_earlier=decision)
    return Question("Text", [estimate, t, conclusion, count("df?", 7, working="w")])


@pytest.mark.parametrize(
    ("answers", "results"),
    [
        ((12, "12 / 4", "Reject", "7,0"), "right right right right"),
        ((12.12, 3.03, "Reject", "0.1 * 70"), "right right right right"),
        ((12.2, 3.1, "Retain", 7.01), "wrong wrong mistake wrong"),
        ((-12, -3, "Reject", 7), "mistake follows right right"),
        ((6, 1.5, "Retain", 7), "wrong follows follows right"),
        ((6, 48, "Retain", 7), "wrong mistake mistake right"),
        ((None, 1.5, "", ...), "blank wrong blank blank"),
        (("twelve", float("nan"), 1, True), "unreadable unreadable unreadable unreadable"),
        (([12], 10**400, "z", {}), "unreadable unreadable unreadable unreadable"),
    ],
)
def test_an_error_costs_once(answers, results):
    assert [reply.result for reply in judge(fixed_test.draw(1), answers)] == results.split()


def test_a_letter_may_be_written_in_several_ways():
    question = fixed_test.draw(1)
    letter = question.parts[2].answer
    for written in (letter, letter.upper(), f" ({letter}) ", f"{letter}.", f'"{letter}"'):
        assert judge(question, [12, 3, written, 7])[2].result == "right"


@pytest.mark.parametrize(
    ("answer", "typed", "result"),
    [(1250, "1,250", "right"), (1.25, "1,250", "right"), (0.125, "12.5%", "right"), (12.5, "12.5%", "right")]
    + [(1234.9, 1230, "right"), (0.1225, 0.123, "right"), (0.1225, 0.122, "right"), (1.449, 1.4, "wrong")],
)
def test_the_tightest_range_allows_three_figures_and_either_reading(answer, typed, result):
    assert judge(Question("", [number("?", answer, working="w", tolerance=0)]), [typed])[0].result == result


def test_a_draw_that_cannot_tell_a_mistake_from_the_answer_is_not_used():
    @drill("Squares")
    def squares(rng):
        x = int(rng.integers(1, 5))
        mistakes = [(2 * x, "You doubled."), (x + 3, "You added.")]
        return Question(f"{x}", [number("Its square?", x**2, working="w", mistakes=mistakes, may_be_printed=True)])

    assert {squares.draw(seed).text for seed in range(30)} == {"1", "4"}


@pytest.mark.parametrize(
    ("function", "phrase"),
    [
        (lambda rng: 1 / 0, r"ZeroDivisionError: division by zero\. See line \d+ of .*test_questions"),
        (lambda rng: require(False, "it rained"), "in 200 tries. Most often, it rained"),
        (lambda rng: "text", "must return Question"),
        (lambda rng: Question("", [4.2]), "part 1 must be made by number"),
        (lambda rng: Question("", [number("?", float("nan"), working="")]), "not a finite number"),
        (lambda rng: Question("", [number("?", 1, working="", mistakes=[(1.001, "Near.")])]), "too near the mistake"),
        (lambda rng: Question("", [number("?", 1, working="", from_earlier="2")]), "from_earlier gives 2 in part 1"),
        (lambda rng: Question("", [number("?", 1, working="", from_earlier="part1")]), "from_earlier in part 1 cannot"),
        (lambda rng: Question("", [choice("?", "a", wrong=[("a", "")], working="")]), "options .* were the same"),
    ],
)
def test_a_faulty_drill_is_reported_with_its_name_and_seed(function, phrase):
    function.__name__ = "faulty"
    with pytest.raises(DrillError, match=f"'faulty' .* seed 41.*{phrase}"):
        drill("Faulty")(function).draw(41)


def a_number(rng):
    return number("?", rng.uniform(1, 99), working="w")


@pytest.mark.parametrize(
    ("parts", "phrase"),
    [
        (lambda rng: [number("?", 5, working="w")], "the answer 5 is right in 100%"),
        (lambda rng: [a_number(rng)] * int(rng.integers(1, 3)), "parts or their points differ"),
        (lambda rng: [number("?", 1 + random.random(), working="w")], "One seed gives different"),
        (lambda rng: [number(f"{rng.random()}?", rng.random(), working="w")], "not meant to be shown"),
        (lambda rng: [number(r"$\betta$", rng.random(), working="w")], "cannot be typeset"),
        (lambda rng: [choice("?", "x" * int(rng.integers(3, 99)), wrong={"y": "No."}, working="w")], "the longest"),
        (lambda rng: [choice("?", "x", wrong={"y": "No."}, working="w")], "the option 'x' is right in 100%"),
        (lambda rng: [number("?", rng.random(), working="w", mistakes={-1: f"{rng.random():.4}"})], "keeps changing"),
    ],
)
def test_an_unfair_drill_is_found_out(parts, phrase):
    unfair = drill("Unfair")(lambda rng: Question(f"{rng.random():.5f}", parts(rng)))
    assert any(phrase in fault for fault in try_drill(unfair, range(100)).faults)


def test_a_printout_holds_the_numbers_that_r_prints():
    shown = printout(lm("Price ~ Food + Decor + East", load_nyc()), blanks={("East", "t value"): "A"})
    assert list(shown.estimate.values()) == [-24.0269, 1.5363, 1.9094, 2.0670]
    assert (shown.s, shown.df, shown.r_squared, shown.adj_r_squared, shown.f) == (5.72, 164, 0.6279, 0.6211, 92.24)
    assert re.search(r"East +2\.0670 +0\.9318 +A +0\.0279\n", shown.text) and shown.t_value["East"] == 2.218


@pytest.mark.parametrize(
    ("dfs", "places"),
    [
        ([20], {0, 1, 2, 3}),
        ([20, 24], {0, 1, 2}),
        ([20, 21, 22, 23], {0, 1, 2}),
        ([20, 19, 21, 23], {1, 2, 3}),
        ([2, 3], {0, 1}),
        ([1], {0}),
    ],
)
def test_a_table_of_quantiles_does_not_show_which_row_is_needed(dfs, places):
    tables = [t_table(np.random.default_rng(seed), *dfs) for seed in range(400)]
    assert all((df,) in table.values for table in tables for df in dfs)
    found = Counter(list(table.values).index((dfs[0],)) for table in tables)
    assert {place: times / 400 for place, times in found.items()} == pytest.approx(
        dict.fromkeys(places, 1 / len(places)), abs=0.07
    )


@pytest.mark.parametrize(
    ("p", "alpha", "tails", "answer", "mistakes"),
    [
        (3, 0.05, 2, 2.228, {1.812, 1.96, 2.201, 2.179, 2.16}),
        (1, 0.01, 1, 2.681, {3.055, 2.326, 2.65}),
        (1, 0.02, 2, 2.681, {2.303, 2.326, 2.65}),
    ],
)
def test_a_critical_value_of_t_is_read_from_its_table(p, alpha, tails, answer, mistakes):
    part, table = critical_t(np.random.default_rng(0), "What is it?", n=14, p=p, alpha=alpha, tails=tails)
    assert part.answer == answer and f"| {answer} |" in table.text
    assert {round(wrong, 3) for wrong in part.mistakes} == mistakes
    assert {len(row) for row in table.values.values()} == {4}


@pytest.mark.parametrize(
    ("value", "text"), [(1.2345678e-5, "0.00001235"), (2.5, "2.5"), (123456.7, "123457"), (-0.0, "0")]
)
def test_numbers_are_written_without_exponents(value, text):
    assert digits(value) == text


def test_html_in_a_question_stays_text():
    html = to_html('<script>alert(1)</script> ![x" onerror="y](data:image/png;base64,' + "A" * 32 + ")")
    assert "<script" not in html and '" onerror' not in html


def test_the_guides_drill_can_be_tried_and_practised(tmp_path, monkeypatch, capsys):
    guide = (ROOT / "docs/drills.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1]
    (tmp_path / "exercises").mkdir()
    (tmp_path / "nbgrader_config.py").touch()
    (tmp_path / "exercises/my_drills.py").write_text(code)
    monkeypatch.chdir(tmp_path)
    assert "✓ effect_of_a_step: 30 questions" in command("drill", "effect_of_a_step", "--seeds", 30)
    assert "You gave the change for one unit" in (tmp_path / "drill-samples.html").read_text(encoding="utf-8")
    assert "effect_of_a_step" in command("drill") and "effect_of_a_step" in drills()
    question = practice("effect_of_a_step", seed=3)
    assert question.check(question.parts[0].answer)

    (tmp_path / "exercises/my_drills.py").write_text(code.replace("x.name]", "x.meaning * 2]"))
    with pytest.raises(CourseError, match=r"'effect_of_a_step' failed with seed 1\. KeyError.* line 9 of"):
        command("drill", "effect_of_a_step")
    with pytest.raises(CourseError, match="Did you mean 'effect_of_a_step'"):
        command("drill", "effect_of_step")


@pytest.mark.parametrize(
    ("text", "answer", "can_be_copied"),
    [("s is 2.01.", 2, True), ("| −2.0 |", -2, True), ("p is 2e-05", 2e-5, True), ("$x_2^2 + C_{2} - x2$", 2, False)],
)
def test_an_answer_cannot_be_copied_from_the_question_unless_that_is_the_task(text, answer, can_be_copied):
    def asking(**settings):
        return drill("Copy")(lambda rng: Question(text, [number("So?", answer, working="w", **settings)]))

    assert asking(may_be_printed=True).draw(1).parts[0].answer == answer
    if can_be_copied:
        with pytest.raises(DrillError, match="may_be_printed=True"):
            asking().draw(1)
    else:
        assert asking().draw(1).parts[0].answer == answer


def test_zeros_at_the_end_can_be_kept():
    assert [with_zeros(value) for value in (-1, 0.05, 9.996, 1234.5, 0)] == ["-1.00", "0.0500", "10.0", "1234", "0.00"]


def test_an_axis_does_not_repeat_its_name_as_its_units():
    assert Variable("hours", "opening time", "hours", "hour", 60, 8).axis_label == "hours"
    assert Variable("age", "age", "years", "year", 60, 8).axis_label == "age (years)"
