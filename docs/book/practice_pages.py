"""The drills of the book. Questions are drawn when it is built, so the page only looks up an answer's range."""

import json
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from docutils.nodes import make_id

from autograder.materials.route import section_address
from autograder.materials.skills import Skill, skills
from autograder.questions import rendering
from autograder.questions.catalogue import find_drill
from autograder.questions.judging import BLANK, NOT_RECOGNISED, RIGHT, Reply, Result, known_answers
from autograder.questions.question import Choice, Part, Question


def write_drills(static: Path, questions_per_drill: int) -> None:
    """One script for each lecture, since a page on file:// may not fetch data."""
    with ProcessPoolExecutor() as pool:
        drawn = list(pool.map(partial(_drill_data, count=questions_per_drill), skills().values()))
    (static / "drills").mkdir()
    (static / "question.css").write_text(rendering.stylesheet(), encoding="utf-8")
    replies = {"blank": rendering.reply_html(BLANK), "wrong": rendering.reply_html(NOT_RECOGNISED)}
    for lecture in {skill.lecture for skill in skills().values()}:
        own = [data for skill, data in zip(skills().values(), drawn, strict=True) if skill.lecture == lecture]
        content = json.dumps({"drills": own, "replies": replies}, ensure_ascii=False, separators=(",", ":"))
        (static / "drills" / f"{lecture}.js").write_text(f"window.LECTURE_DRILLS = {content};\n", encoding="utf-8")


def _drill_data(skill: Skill, count: int) -> dict[str, Any]:
    drill = find_drill(skill.name)
    questions = [_question_data(drill.draw(seed), seed) for seed in range(1, count + 1)]
    return {"name": skill.name, "title": skill.title, "questions": questions}


def _question_data(question: Question, seed: int) -> dict[str, Any]:
    return {
        "seed": seed,
        "text": rendering.to_html(question.text),
        "parts": [_part_data(part) for part in question.parts],
        "see": question.see,
        "address": _address_in_book(question.see),
    }


def _part_data(part: Part) -> dict[str, Any]:
    data: dict[str, Any] = {"prompt": rendering.to_html(part.prompt), "solution": rendering.solution_html(part)}
    if isinstance(part, Choice):
        data["options"] = []
        for letter, option in part.by_letter.items():
            reply = RIGHT if letter == part.answer else Reply(Result.MISTAKE, part.mistakes[letter])
            html = rendering.to_inline_html(option)
            data["options"].append({"letter": letter, "text": html, "reply": rendering.reply_html(reply)})
    else:
        data["ranges"] = [
            {"low": low, "high": high, "reply": rendering.reply_html(reply)}
            for (low, high), reply in known_answers(part)
        ]
    return data


def _address_in_book(see: str) -> str:
    notebook, _, anchor = section_address(see).partition("#")
    return f"{notebook.removesuffix('.ipynb')}.html#{make_id(unquote(anchor))}"
