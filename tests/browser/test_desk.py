"""Marking by keyboard, at the desk and in a packet, through to the grades."""

import json
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from autograder.tasks.demo import completed
from tests.helpers import cell, command, feedback, grade, grades, hand_in, insert, wait_until
from tests.small_course import work as small_work

HOSTILE = "<img src=x onerror='document.title=`ran`'></script><script>document.title='ran'</script>"
#: Is there once the keys so far have been acted on, or the page is asking something.
READY = "main[aria-busy=false], dialog[open]"
expect.set_options(timeout=30_000)


def work(course, label, **answers):
    return completed(course, "ps1", {"advice_to_owner": f"Generated answer of {label}. {HOSTILE}"} | answers)


@pytest.fixture
def graded(course, launcher, tmp_path):
    grade(course, launcher, hand_in(tmp_path / "in", **{f"s{i}": work(course, f"number {i}") for i in (1, 2, 3)}))
    return course


def opened(page, address):
    page.goto(address)
    expect(page.locator("#place")).to_contain_text("Answer")
    return page


def press(page, keys, status="Saved"):
    for key in keys.split():
        page.keyboard.press(key)
        page.locator(READY).first.wait_for(state="attached")
    if status:
        expect(page.locator("#status")).to_contain_text(status)


def author(page):
    return "s" + page.locator("#answer").inner_text().partition("number ")[2][0]


def column(course, question):
    return sorted(row[question] for row in grades(course).values())


def canvas_scores(course, tmp_path):
    rows = "".join(f"Sample,{i},s{i},\n" for i in (1, 2, 3))
    (tmp_path / "sheet.csv").write_text(f"Student,ID,SIS Login ID,ps1 (1)\nPoints Possible,,,24\n{rows}")
    command("export", "ps1", "--to", "canvas", "--sheet", tmp_path / "sheet.csv", "--course", course.root)
    return sorted(
        line.split(",")[-1] for line in (course.results("ps1") / "ps1-canvas.csv").read_text().splitlines()[2:]
    )


def test_marking_undo_a_rubric_change_and_a_reload(graded, tmp_path, page, serve):
    opened(page, serve("mark", "--course", graded.root))
    press(page, "f n f n f ] 1 2 c", status="")
    page.keyboard.type("It is $1.90 against $2.49, so *name* $\\beta_1$.")
    page.locator(".item").nth(3).click()  # which must also save the comment
    expect(page.locator("#score")).to_have_value("3")
    press(page, "4")
    first = author(page)
    assert page.title() == "Marking ps1" and "onerror" in page.locator("#answer").inner_text()
    assert "1.896" in page.locator(".basis").inner_text() and first not in page.inner_text("body").split()
    press(page, "i")
    expect(page.locator("#name")).to_have_text(first)

    press(page, "n 1 c ArrowDown Enter n s 3 . 5 Enter ArrowLeft 4")
    page.reload()
    expect(page.locator("#place")).to_have_text("Answer 2 of 3")
    expect(page.locator("#score")).to_have_value("2")
    expect(page.locator("#comment")).to_have_value("It is $1.90 against $2.49, so *name* $\\beta_1$.")
    press(page, "u")
    wait_until(lambda: column(graded, "advice_to_owner") == ["1", "2", "3.5"])

    press(page, "e", status="")
    page.get_by_label("Points").first.fill("0.5")
    page.get_by_label("Item").first.fill("Wholly other words")
    page.keyboard.press("Enter")
    expect(page.locator("#score")).to_have_value("0.5")
    wait_until(lambda: column(graded, "advice_to_owner") == ["0.5", "1.5", "3.5"])
    source = "".join(cell(json.loads(graded.source("ps1").read_bytes()), "advice_to_owner")["source"])
    assert "- 0.5 points: Wholly other words\n" in source
    assert "Wholly other words" in feedback(graded, first)
    assert "It is $1.90 against $2.49, so <em>name</em> <span" in feedback(graded, first)

    press(page, "u")
    expect(page.locator("#score")).to_have_value("1")
    assert canvas_scores(graded, tmp_path) == ["21", "22", "23.5"]


def test_on_a_phone_the_desk_fits_and_the_next_answer_starts_at_the_top(graded, page, serve):
    page.set_viewport_size({"width": 375, "height": 600})
    opened(page, serve("mark", "ps1", "--course", graded.root))
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("button", name="Next answer").click()
    expect(page.locator("#place")).to_have_text("Answer 2 of 3")
    expect(page.locator("#prompt")).to_be_in_viewport()


def test_a_killed_server_loses_nothing_that_it_called_saved(graded, page, serve):
    opened(page, serve("mark", "ps1", "--course", graded.root))
    press(page, "1 n 2")
    serve.servers[0].kill()
    serve.servers[0].wait()
    press(page, "3", status="Not saved")
    press(page, "1", status="Not saved")
    expect(page.locator("#notice")).to_contain_text("paused")

    page.on("dialog", lambda dialog: dialog.accept())
    opened(page, serve("mark", "ps1", "--course", graded.root))
    expect(page.locator("#place")).to_have_text("Answer 3 of 3")
    wait_until(lambda: column(graded, "price_plot") == ["", "0.5", "1"])


def test_two_tabs_and_the_token(graded, page, serve):
    address = serve("mark", "--course", graded.root)
    other = opened(page.context.browser.new_page(), address)
    press(opened(page, address), "1")
    press(other, "2", status="")
    expect(other.locator("#message")).to_contain_text("another tab")
    expect(other.locator("#score")).to_have_value("1")
    wait_until(lambda: column(graded, "price_plot") == ["", "", "1"])

    root = address.partition("?")[0]
    requests = [root, urllib.request.Request(f"{root}api/overview", b"{}", {"Authorization": "Bearer guess"})]
    requests.append(urllib.request.Request(address, headers={"Host": "elsewhere.example"}))
    for request in requests:
        with pytest.raises(urllib.error.HTTPError, match="403|404"):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)


def test_doubts(course, launcher, tmp_path, page, serve):
    stray = insert(work(course, "number 1", **{"sse-answer": "import absent"}), "ps1-setup", "x = 1")
    grade(course, launcher, hand_in(tmp_path / "in", s1=stray))
    opened(page, serve("mark", "--course", course.root))
    press(page, "d")
    expect(page.locator(".doubt")).to_contain_text("absent")
    for keys in ("k Enter", "0 Enter Enter", "k Escape", "n"):
        press(page, keys, status="")
    expect(page.locator("#queue")).to_contain_text("Doubts (1 left)")
    press(page, "k y")
    press(page, "[ 1 2 3 c h m Enter")
    wait_until(lambda: (grades(course)["s1"]["sse"], grades(course)["s1"]["advice_to_owner"]) == ("0", "3"))

    changed = insert(work(course, "number 1, rewritten", **{"sse-answer": "import absent"}), "ps1-setup", "x = 1")
    page.route("**/version*", lambda route: route.abort())  # as if the key came before the desk noticed the change
    grade(course, launcher, hand_in(tmp_path / "again", s1=changed))
    press(page, "4", status="")
    expect(page.locator("#message")).to_contain_text("The answer has changed")
    page.unroute("**/version*")
    page.keyboard.press("Escape")
    expect(page.locator(".versions > div")).to_contain_text(["number 1, rewritten.", "number 1."])
    press(page, "k u")
    page.reload()
    expect(page.locator(".doubt")).to_contain_text('the comment "hm"')
    press(page, "k")
    wait_until(lambda: grades(course)["s1"]["advice_to_owner"] == "3")


def test_a_packets_round_trip(graded, tmp_path, page):
    command("share", "ps1", "ann", "bob", "--course", graded.root)
    fetched, files = [], []
    page.on("request", lambda request: fetched.append(request.url))
    for assistant, keys in (("ann", "f n f ] 1"), ("bob", "f ] 1 2 n 1 2 3 4 u")):
        packet = graded.results("ps1") / "packets" / f"ps1-{assistant}.html"
        assert not any(f'"s{i}"' in packet.read_text(encoding="utf-8") for i in (1, 2, 3))
        press(opened(page, packet.as_uri()), keys, status="3 not yet in a file")
        page.reload()
        expect(page.locator("#status")).to_contain_text("3 not yet in a file")
        assert page.title() == f"Marking ps1, for {assistant}"
        with page.expect_download() as saving:
            page.keyboard.press("x")
        files.append(tmp_path / saving.value.suggested_filename)
        saving.value.save_as(files[-1])
    assert all(url.startswith(("file:", "data:", "blob:")) for url in fetched)
    assert "Everything in ps1 is marked" in command("merge", "ps1", *files, "--course", graded.root)
    assert canvas_scores(graded, tmp_path) == ["21", "22", "23"]


def test_a_packet_runs_no_script_but_its_own(small, page):
    small.write("q1", essay_points=4)
    small("grade", "q1", {"s1.ipynb": small_work(6, "An essay.")})
    small.share("ann")
    packet = small.course.results("q1") / "packets" / "q1-ann.html"
    script = "document.body.dataset.ran = true"
    unescaped = f"""<script>{script}</script><script type="module">{script}</script>
        <script src="data:text/javascript,{script}"></script><img src="data:," onerror="{script}">"""
    packet.write_text(packet.read_text(encoding="utf-8").replace("</body>", f"{unescaped}</body>"), encoding="utf-8")
    opened(page, packet.as_uri())
    assert page.locator("body").get_attribute("data-ran") is None
