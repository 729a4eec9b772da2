"""A deck, shown from file:// with no network."""

import re

import nbformat
import pytest

from autograder import materials
from autograder.common.errors import CourseError
from tests.helpers import command


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    command("slides", "--out", folder)
    return folder


@pytest.mark.parametrize("lecture", materials.lectures(), ids=lambda path: path.stem)
def test_a_deck_has_every_figure_and_a_recap_and_no_exercise(decks, lecture):
    html = (decks / f"{lecture.stem}.html").read_text(encoding="utf-8")
    assert html.count("<img") == sum("alt" in cell.metadata for cell in nbformat.read(lecture, 4).cells)
    assert "<h2>The question</h2>" in html and "<h2>Recap</h2>" in html
    assert not re.search(r"<h2>Your turn|check\(|\$|!--", html.partition("<script")[0])


def test_a_deck_says_what_its_symbols_and_proofs_are(decks):
    html = (decks / "16-choosing-a-model.html").read_text(encoding="utf-8")
    for words in ("likelihood ratio statistic", "has variance", "which is AIC, apart from a constant"):
        assert words in " ".join(html.split())


def test_a_proof_is_revealed_a_step_at_a_time(decks, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((decks / "15-unequal-variances.html").as_uri())
    page.wait_for_function("Reveal.isReady()")
    assert all(url.startswith((decks.as_uri(), "data:", "about:")) for url in fetched)
    assert page.locator(".math .MathJax").count() > 100 and not page.locator(".MathJax_Error, .merror").count()
    assert min(page.locator(".body").evaluate_all("all => all.map(each => parseInt(each.style.fontSize) || 100)")) > 60
    page.evaluate("Reveal.slide(Reveal.getSlides().findIndex(slide => slide.querySelector('tr.fragment')))")
    for shown in range(3):
        assert page.locator("section.present tr.fragment.visible").count() == shown
        page.keyboard.press("ArrowRight")


@pytest.mark.parametrize("lecture", ["99", "nothing.ipynb", __file__])
def test_what_is_no_lecture_is_refused(tmp_path, lecture):
    with pytest.raises(CourseError):
        command("slides", lecture, "--out", tmp_path)
    assert not list(tmp_path.iterdir())
