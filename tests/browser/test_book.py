"""The static book, read from file:// with no network."""

import json
import re
import subprocess
import sys
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urldefrag

import nbformat
import pytest

from autograder.exercises import catalogue
from autograder.materials import lectures, problem_sets
from autograder.questions.catalogue import find_drill
from autograder.questions.drill import mistake_name

ROOT = Path(__file__).resolve().parents[2]
BLANK = "about:blank"  # MathJax names it as the address of an empty font

# MathJax lays the page out hundreds of times. That is much quicker without the theme's styles, which still load, and
# without the code, the menus, the pauses and the hidden copy for screen readers. A formula is set only once.
HURRY = """
window.MathJax = {
    AssistiveMML: {disabled: true},
    AuthorInit: () => Object.assign(MathJax.Hub, {processSectionDelay: 0, processUpdateTime: 60000}),
};
addEventListener("DOMContentLoaded", () => {
    for (const sheet of document.styleSheets) sheet.disabled = Boolean(sheet.href);
    document.head.insertAdjacentHTML("beforeend", "<style>.cell, pre, nav {display: none}</style>");
    for (const formula of document.querySelectorAll(".math")) {
        if (sessionStorage.getItem(formula.textContent)) formula.remove();
        sessionStorage.setItem(formula.textContent, "seen");
    }
});
"""
MATHS_IS_SET = """() => !document.querySelector(".math") || new Promise(done => MathJax.Hub.Queue(() => done(true)))"""
SURVEY = r"""() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const prose = document.querySelector("main").cloneNode(true);
    prose.querySelectorAll("script, style, pre, code").forEach(node => node.remove());
    return {
        faults: [
            ...(prose.textContent.match(/.{0,30}(\\[a-zA-Z([]|\$).{0,30}/g) ?? []).map(text => `raw LaTeX: ${text}`),
            ...all(".math.notranslate").filter(node => !node.querySelector(".MathJax"))
                .map(node => `not typeset: ${node.textContent}`),
            ...all(".MathJax_Error, .merror, .noError").map(node => `maths error: ${node.textContent}`),
            ...all("img").filter(image => !image.naturalWidth).map(image => `missing picture: ${image.src}`),
        ],
        links: all("a[href]").map(link => link.href),
        ids: all("[id]").map(node => node.id),
        alts: all("article img").map(image => image.alt),
        solutions: all("details.solution:not([open])").length,
        hints: all("details.hint:not([open])").length,
    };
}"""


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    out = tmp_path_factory.mktemp("book")
    build = [sys.executable, ROOT / "docs/book/build.py", out, "--questions", "2"]
    run = subprocess.run(build, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    return out


def cells(notebook):
    return nbformat.read(notebook, as_version=4).cells


def address(book, lecture):
    return (book / "lectures" / f"{lecture.stem}.html").as_uri()


def test_every_page_reads_offline(book, page):
    faults, pages = [], {}
    local = (book.as_uri(), "data:", BLANK)
    page.on("request", lambda sent: sent.url.startswith(local) or faults.append(f"outside the book: {sent.url}"))
    page.on("requestfailed", lambda sent: sent.url == BLANK or faults.append(f"missing: {sent.url}"))
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.add_init_script(HURRY)
    for path in [*book.glob("*.html"), *book.glob("[!_]*/*.html")]:
        page.goto(path.as_uri())
        page.wait_for_function(MATHS_IS_SET)
        pages[path.as_uri()] = found = page.evaluate(SURVEY)
        faults += [f"{path.name}: {fault}" for fault in found["faults"]]

    for url, found in pages.items():
        for target, anchor in {urldefrag(link) for link in found["links"] if link.startswith("file:")}:
            if target not in pages or unquote(anchor) not in ["", *pages[target]["ids"]]:
                faults.append(f"{url}: broken link to {target}#{anchor}")
    assert not faults, "\n".join(faults)

    for lecture in lectures():
        found, source = pages[address(book, lecture)], cells(lecture)
        exercises = [catalogue()[name] for cell in source for name in re.findall(r'(?m)^check\("(\w+)"', cell.source)]
        assert found["alts"] == [cell.metadata.alt for cell in source if "alt" in cell.metadata]
        assert (found["solutions"], found["hints"]) == (len(exercises), sum(len(each.hints) for each in exercises))


def test_a_reader_can_browse_search_and_unfold(book, page):
    page.goto((book / "index.html").as_uri())
    sidebar = page.locator(".bd-docs-nav a[href^='lectures/']").evaluate_all("links => links.map(link => link.href)")
    assert sidebar == [address(book, lecture) for lecture in lectures()]

    page.keyboard.press("Control+k")
    page.keyboard.type("backsolve")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?q=backsolve")
    page.locator("ul.search").locator("li", has_text="Lecture 3: Geometry").get_by_role("link").click()
    page.wait_for_url("**/03-geometry.html*")

    solution = page.locator("details.solution", has_text="projection_on_line")
    assert not solution.locator("pre").first.is_visible()
    solution.locator("summary").click()
    assert "def projection_on_line" in solution.locator("pre").first.inner_text()
    assert "gives [" in solution.locator("pre.result").inner_text()

    page.get_by_role("link", name="problem set 1").click()
    page.get_by_text(".venv/bin/mlr study").wait_for()


#: A section, and what a student might type to find it.
SEARCHES = {
    "leverage-and-influence": ["leverage", "What is leverage?"],
    "variance-inflation": ["vif", "VIFs", "multi-collinearity", "multicolinearity"],
    "the-partial-f-test": ["partial F-test", "partial f tests", "partial Ftest"],
    "a-prediction-interval-for-one-new-response": ["prediction intervals"],
    "unequal-variance": ["heteroskedasticity", "heteroscedastic"],
    "leave-one-out-cross-validation": ["PRESS", "leave one out crossvalidation"],
    "weighted-least-squares": ["WLS", "weighted least-squares"],
    "residuals-when-the-assumptions-hold": ["standardised residual", "standardized residuals"],
    "studentized-residuals": ["studentised residual"],
    "checking-normality": ["QQ plot", "Q-Q plots", "qqplot"],
    "the-proportion-of-variation-explained": ["R squared", "r-square", "R2", "R^2", "R²"],
    "cook-s-distance": ["Cook's distance", "cooks distances", "Cook’s D"],
    "the-box-cox-transformation": ["Box Cox", "boxcox"],
    "the-hat-matrix": ["hat matrices"],
    "the-general-linear-hypothesis": ["general linear hypotheses"],
    "testing-one-coefficient": ["p value", "pvalues", "ttest"],
    "stepwise-selection": ["step-wise selection"],
    "the-pairs-bootstrap": ["bootstrapping"],
}
#: The search page's own scripts, run again for another query, which is much quicker than loading the page again.
SEARCH_AGAIN = """([script, query]) => {
    history.replaceState(null, "", `?q=${encodeURIComponent(query)}`);
    document.querySelector("ul.search").replaceChildren();
    new Function(script)();
    return [...document.querySelectorAll("ul.search a")].map(link => link.hash.slice(1));
}"""


def test_search_finds_the_section_however_it_is_spelt(book, page):
    page.goto(f"{(book / 'search.html').as_uri()}?q=standardised+residuals")
    first = page.locator("ul.search li").first
    assert first.locator("mark").first.inner_text() == "standardized residual"
    assert "(e_i)/(s √(1 - h_ii))" in first.inner_text()

    script = (book / "_static/search.js").read_text(encoding="utf-8")

    def search(query):
        return page.evaluate(SEARCH_AGAIN, [script, query])

    expected = {query: [section] for section, queries in SEARCHES.items() for query in queries}
    assert {query: search(query)[:1] for query in expected} == expected
    for british, american in [("centring", "centering"), ("modelled", "modeled"), ("neighbours", "neighbor")]:
        assert search(british) == search(american) != []
    assert search("(+") == search("leverage zebra") == []


def test_a_link_lands_on_its_section_and_back_returns(book, page):
    page.goto(address(book, lectures()[2]))
    page.wait_for_function(MATHS_IS_SET)
    hint = page.locator("details.hint").first
    hint.locator("summary").click()
    link = page.locator("article a[href$='#why-software-uses-qr']").first
    link.evaluate("link => link.scrollIntoView({block: 'center', behavior: 'instant'})")
    height = link.bounding_box()["y"]
    link.click()
    page.wait_for_url("**/03-geometry.html#*")
    page.wait_for_function(MATHS_IS_SET)
    assert 0 <= page.locator("#why-software-uses-qr h2").bounding_box()["y"] < 200
    page.go_back()
    page.wait_for_function(MATHS_IS_SET)
    assert link.bounding_box()["y"] == pytest.approx(height, abs=5)
    assert page.locator("details.fold[open]").count() == 1 and hint.locator("p").is_visible()


def test_on_a_phone_and_in_print(book, page):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(address(book, lectures()[14]))
    solution = page.locator("details.solution:has(.mlr-card)").first
    solution.evaluate("each => each.open = true")
    boxes = (
        "all => all.map(each => each.getBoundingClientRect().toJSON())"  # at one moment, as the page is still moving
    )
    step, reason = solution.locator("tr").last.locator("td:visible").evaluate_all(boxes)
    assert reason["y"] >= step["y"] + step["height"] - 1 and reason["x"] + reason["width"] < 390
    page.goto(address(book, lectures()[12]))
    page.wait_for_function(MATHS_IS_SET)
    step, reason = (each.bounding_box() for each in page.locator("table.proof tbody tr").first.locator("td").all())
    assert reason["y"] >= step["y"] + step["height"] - 1
    assert not page.locator(".MathJax[tabindex='0']").count()
    page.locator("button.secondary-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name="The report").click()
    assert not page.locator("dialog[open]").count()
    page.wait_for_function("Math.abs(document.getElementById('the-report').getBoundingClientRect().top) < 200")

    page.set_viewport_size({"width": 700, "height": 1000})  # A4, within its margins
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details.solution pre").last.is_visible()
    assert page.locator("article p").first.evaluate("p => getComputedStyle(p).color") == "rgb(0, 0, 0)"
    too_wide = """all => all.filter(each => each.getBoundingClientRect().left + each.scrollWidth > 701).length"""
    assert not page.locator("article :is(table, pre, img)").evaluate_all(too_wide)


def test_the_reference_pages_fit_a_phone_and_printouts_keep_their_columns(book, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.add_init_script(HURRY.partition("addEventListener")[0])
    scrolling = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.innerText)"
    for name in ("formulas.html", "r-to-python.html", "reference/glossary.html", "reference/sample-exam.html"):
        page.goto((book / name).as_uri())
        page.wait_for_function(MATHS_IS_SET)
        assert page.locator("html, .pst-scrollable-table-container, td, div.math").evaluate_all(scrolling) == []
        assert not page.locator("td[data-heading]:visible", has_not_text=re.compile(r"\S")).count()

    printout = page.locator("pre", has_text="Residual standard error").first
    line_height = printout.evaluate("pre => parseFloat(getComputedStyle(pre).lineHeight)")
    assert printout.bounding_box()["height"] // line_height == len(printout.inner_text().splitlines())
    page.emulate_media(media="print")
    assert page.locator("#worked-answers").evaluate("answers => getComputedStyle(answers).breakBefore") == "page"


def test_mathjax_loads_its_fonts_in_what_it_takes_for_firefox(book, page):
    firefox = page.context.browser.new_page(user_agent="Mozilla/5.0 (X11; rv:140.0) Gecko/20100101 Firefox/140.0")
    firefox.add_init_script(HURRY)
    firefox.goto((book / "reference/sample-exam.html").as_uri())
    firefox.wait_for_function(MATHS_IS_SET)
    assert firefox.evaluate("[...document.fonts].some(font => /STIX/.test(font.family) && font.status == 'loaded')")


def test_nothing_is_left_of_the_checker_or_given_away(book):
    html = "".join(path.read_text(encoding="utf-8") for path in book.rglob("*.html"))
    text = unescape(re.sub(r"<[^>]+>", "", html))
    assert not [words for words in ("Not attempted", "Stuck?", "BEGIN SOLUTION") if words in text]
    assert not list(book.rglob("*.ipynb"))
    answers = [cell.source for path in problem_sets() for cell in cells(path) if "BEGIN SOLUTION" in cell.source]
    functions = [name for answer in answers for name in re.findall(r"(?m)^def \w+\(X\b", answer)]
    assert functions and not [name for name in functions if name in text]


def test_drills_load_when_they_are_reached_and_work_on_a_phone(book, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.add_init_script(HURRY.partition("addEventListener")[0])
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address(book, lectures()[7]))
    page.evaluate(MATHS_IS_SET)
    assert not [url for url in requested if re.search("drills|practice|arithmetic|question", url)]
    page.mouse.wheel(0, 10**6)
    boxes = page.locator(".mlr-practice")
    boxes.get_by_label("Skill").select_option("partial_f_from_printouts")
    seed = boxes.locator(".question").get_attribute("data-seed")
    statistic, conclusion = find_drill("partial_f_from_printouts").draw(int(seed)).parts

    typed_and_replies = [("alert(1)", "cannot be read"), ("-5", "not found the cause"), (" ", "no answer yet")]
    typed_and_replies += [(f"{wrong:.3g}", mistake_name(why)) for wrong, why in statistic.mistakes.items()]
    typed_and_replies += [(f"{end}".replace(".", ",") + " * 1", "✓ Right") for end in statistic.accepted]
    for typed, reply in typed_and_replies:
        boxes.get_by_label("Answer 1").fill(typed)
        boxes.get_by_label("Answer 1").press("Enter")
        assert reply in boxes.locator(".reply").first.inner_text()
    boxes.locator(f"input[value={conclusion.answer}]").check()
    boxes.get_by_role("button", name="Check").click()
    boxes.get_by_role("button", name="Show solution").click()
    assert (boxes.locator(".mlr-reply.right").count(), boxes.locator(".mlr-reply.solution").count()) == (2, 2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    boxes.get_by_role("button", name="Next question").click()
    assert boxes.locator(".question").get_attribute("data-seed") != seed and not boxes.locator(".mlr-reply").count()

    boxes.get_by_label("Answer 1").fill("1 + 2")
    question = boxes.locator(".question").inner_text()
    page.locator("a.right-next").click()
    page.wait_for_url("**/08-*")
    page.go_back()
    assert (boxes.locator(".question").inner_text(), boxes.get_by_label("Answer 1").input_value()) == (
        question,
        "1 + 2",
    )


def test_every_drills_link_to_a_section_lands(book):
    for script in (book / "_static/drills").iterdir():
        for page, anchor in set(re.findall(r'"address":"([^"#]*)#([^"]*)"', script.read_text(encoding="utf-8"))):
            assert f'id="{anchor}"' in (book / "lectures" / page).read_text(encoding="utf-8")


def test_the_book_reads_typed_numbers_as_a_notebook_does(page):
    typed = json.loads((ROOT / "tests/data/typed_numbers.json").read_text(encoding="utf-8"))
    page.add_script_tag(path=ROOT / "docs/book/static/arithmetic.js")
    read = "text => { try { return readingsOf(text) } catch (problem) { return problem.message } }"
    for text, values in typed["readable"].items():
        assert page.evaluate(read, text) == pytest.approx(values), text
    for phrase, texts in typed["unreadable"].items():
        for text in texts:
            assert phrase in page.evaluate(read, text), text
