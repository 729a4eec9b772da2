"""The decks, shown from file:// with no network."""

import pytest

from autograder import materials
from tests.helpers import command

#: Each slide's title, with the size of its smallest type. A formula counts as a whole, with its subscripts.
SMALLEST_TYPE = """() => Reveal.getSlides().map(slide => [
    slide.firstElementChild.textContent,
    Math.min(...[...slide.querySelectorAll(":is(h1, p, li, td, th, pre, code):not(.MathJax *)")]
        .map(element => parseFloat(getComputedStyle(element).fontSize))),
])"""


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    command("slides", "--out", folder)
    return folder


def show(page, deck):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(deck.as_uri())
    page.wait_for_function("Reveal.isReady()", timeout=120_000)


@pytest.mark.parametrize("lecture", materials.lectures(), ids=lambda path: path.stem)
def test_every_slide_fits_in_large_type_and_needs_no_network(decks, page, lecture):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    show(page, decks / f"{lecture.stem}.html")
    assert all(url.startswith((decks.as_uri(), "data:", "about:")) for url in fetched)
    assert page.locator(".math .MathJax").count() and not page.locator(".MathJax_Error, .merror").count()
    assert page.evaluate("Reveal.getScale()") == 1
    assert [title for title, pixels in page.evaluate(SMALLEST_TYPE) if pixels < 20] == []
    assert not any(mark in page.locator(".slides").text_content() for mark in ("$$", "<!--", "{{ "))


def test_a_proof_is_revealed_a_step_at_a_time(decks, page):
    show(page, decks / "07-f-tests.html")
    page.evaluate("Reveal.slide(Reveal.getSlides().findIndex(slide => slide.querySelector('tr.fragment')))")
    for shown in range(3):
        assert page.locator("section.present tr.fragment.visible").count() == shown
        page.keyboard.press("ArrowRight")


def test_the_speakers_window_has_the_lectures_prose(decks, page):
    show(page, decks / "07-f-tests.html")
    page.evaluate("Reveal.slide(1)")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opened.value.get_by_text("That is one question about two coefficients").wait_for()
