"""The desk when things change around it, when markers disagree, and when the marker is quicker than the page."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.test_desk import opened, press
from tests.helpers import feedback, gradebook, wait_until
from tests.small_course import RUBRIC, work

NOW = datetime(2027, 2, 1, tzinfo=UTC)


@pytest.fixture
def term(small):
    small.write("q1", essay_points=4)
    files = {f"s{number}.ipynb": work(6, f"Essay of s{number}.") for number in (1, 2, 3)}
    small("grade", "q1", files, "--roster", "id,name\ns1,Sample One\ns2,Sample Two\ns3,Sample Three\n")
    return small


@pytest.fixture
def desk(term, page, serve):
    return lambda: opened(page, serve("mark", "q1", "--course", term.course.root))


def author(page):
    return page.locator("#answer").inner_text().partition("Essay of ")[2][:2]


def find(page, text):
    press(page, "/", status="")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_the_page_follows_the_notebook_and_other_commands(term, desk):
    page = desk()
    term.write("q1", 4, RUBRIC.replace("2 points", "1.5 points"))
    expect(page.locator(".item").first).to_contain_text("+1.5")
    page.wait_for_timeout(800)  # keys are ignored just after the page has changed
    press(page, "1 n f n f n")
    expect(page.locator("#notice")).to_have_text("Everything is marked.")
    wait_until(lambda: "7.5" in (term.course.results("q1") / "grades.csv").read_text())
    term("grade", "q1", {"s4.ipynb": work(6, "Essay of s4.")})
    expect(page.locator("#queue")).to_contain_text("(1 left)")
    expect(page.locator("#notice")).to_be_hidden()
    press(page, "n f")
    assert author(page) == "s4"
    term.write("q1", 8, RUBRIC)
    expect(page.locator("#warning")).to_contain_text("mlr grade q1")


def test_assistants_who_disagree_each_keep_their_comment(term, desk):
    ann, bob = term.share("ann"), term.share("bob", "--again")
    term.merge(ann, [1], "By ann.")
    term.merge(bob, [1, 2], "By bob.")
    page = desk()
    expect(page.locator("#answer tr")).to_contain_text(["By ann.", "By bob."])
    first = author(page)
    press(page, "b")
    expect(page.locator("#comment")).to_have_value("By bob.")
    press(page, "n s 4 Enter")
    second = author(page)
    wait_until(lambda: "10 of 10" in feedback(term.course, second, "q1"))
    wait_until(lambda: "By bob." in feedback(term.course, first, "q1"))
    assert not any("By ann." in feedback(term.course, student, "q1") for student in (first, second))

    assert "2 already settled" in term.merge(ann, [1], "By ann, again.", at="2")
    term.merge(bob, [1, 2], "By bob, again.", at="2")
    assert (term.scores()[first], term.scores()[second]) == (9, 10)
    assert "By bob, again." in feedback(term.course, first, "q1") and "By" not in feedback(term.course, second, "q1")


def test_sharing_again_deals_out_only_new_answers(term, page):
    term.share("ann")
    with pytest.raises(Exception, match="in a packet already"):
        term.share("bob")
    term("grade", "q1", {"s2.ipynb": work(6, "Essay of s2, rewritten."), "s4.ipynb": work(6, "Essay of s4.")})
    term.share("ann")
    for name, count in (("q1-ann.html", 3), ("q1-ann-2.html", 2)):
        opened(page, (term.course.results("q1") / "packets" / name).as_uri())
        expect(page.locator("#place")).to_have_text(f"Answer 1 of {count}")


def test_a_score_that_is_typed_is_not_yet_saved(desk):
    page, warnings = desk(), []
    page.locator("#score").click()
    press(page, "3", status="Press Enter to save")
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.dismiss()))
    with page.expect_event("dialog"):
        page.evaluate("location.reload()")
    assert warnings == ["beforeunload"]
    press(page, "Enter")


def test_undo_in_a_rubric_doubt_and_a_refused_edit(term, desk):
    term.mark("s1", [1, 3])
    term.write("q1", 4, RUBRIC.replace("claims no cause", "gives an interval"))
    page = desk()
    press(page, "d 1 2 u u")
    page.reload()
    expect(page.locator("#keep")).to_contain_text("Keep the earlier mark, 3")

    press(page, "e", status="")
    page.get_by_label("Item").nth(3).fill("A long item that took some thought")
    page.get_by_label("Points").nth(3).fill("9")
    page.keyboard.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("more than the question's 4 points")
    expect(page.get_by_label("Item").nth(3)).to_have_value("A long item that took some thought")
    page.keyboard.press("Escape")
    term.write("q1", 4, RUBRIC)
    assert term.scores()["s1"] == 9


@pytest.mark.parametrize(("seconds", "comment"), [(0.1, "fine"), (1.5, "")])
def test_keys_that_are_typed_while_an_answer_loads(term, page, desk, seconds, comment):
    requests = []

    def hold_all_but_the_first(route):
        requests.append(route)
        if len(requests) == 1:
            route.continue_()

    page.route("**/api/answer", hold_all_but_the_first)
    page.route("**/api/version", lambda route: route.abort())
    page.clock.set_fixed_time(NOW)  # so that a busy machine does not lengthen the wait
    press(desk(), "1")
    first = author(page)
    page.keyboard.type("ncfine\n")
    page.clock.set_fixed_time(NOW + timedelta(seconds=seconds))
    requests[1].continue_()
    expect(page.locator("#place")).to_have_text("Answer 2 of 3")
    expect(page.locator("#comment")).to_have_value(comment)
    expect(page.locator("#status")).to_have_text("Saved")
    expect(page.locator("#notice")).to_contain_text("" if comment else "was ignored")
    assert {student: score for student, score in term.scores().items() if score} == {first: 8}
    assert ("fine" in feedback(term.course, author(page), "q1").partition("<body>")[2]) == bool(comment)


def test_a_pdf_is_scored_by_hand(term, desk):
    term("late", "q1", "--per-day", "10")
    term("grade", "q1", {"sample_LATE_7_1_q1.pdf": b"%PDF generated"})
    page = desk()
    press(page, "]")
    expect(page.locator("#answer")).to_contain_text("The file is a PDF")
    with page.expect_download() as saving:
        page.keyboard.press("w")
    assert (saving.value.suggested_filename, saving.value.path().read_bytes()) == (
        "q1-handed-in.pdf",
        b"%PDF generated",
    )
    press(page, "8 Enter c O K Enter")
    assert term.scores()["7"] == 7
    assert "7 of 10" in feedback(term.course, "7", "q1") and "<p>OK</p>" in feedback(term.course, "7", "q1")
    term("export", "q1", "--to", "canvas", "--sheet", "Student,ID,q1 (1)\nA,7,\n")
    assert term.table("q1/q1-canvas.csv")[0]["q1 (1)"] == "7"


def test_a_regrade_request_extra_credit_and_what_to_reteach(term, desk):
    for student in ("s1", "s2", "s3"):
        term.mark(student, [1, 2] if student == "s1" else [1])
    term.scores()
    with gradebook(term.course) as book:
        book.find_grade("essay", "q1", "q1", "s2").extra_credit = 0.5
        book.db.commit()
    page = desk()
    find(page, "sample")
    expect(page.locator("#not-found")).to_contain_text("could be several students")
    page.locator("#wanted").fill("two")
    page.keyboard.press("Enter")
    expect(page.locator("#name")).to_have_text("Sample Two (s2)")
    expect(page.locator("#basis")).to_contain_text("Plus 0.5 of extra credit")
    expect(page.locator(".item").first).to_have_attribute("aria-pressed", "true")
    press(page, "2 ArrowLeft 5 Enter")
    assert term.scores()["s2"] == 8.5

    page.goto(term.course.feedback("q1", "s2").as_uri())
    expect(page.locator("#test")).to_contain_text("given a lower score")
    expect(page.locator("body")).not_to_contain_text("✓ Right")
    page.goto((term.course.results("q1") / "report.html").as_uri())
    reteach = page.locator("body").inner_text().partition("What to reteach")[2].partition("Final scores")[0]
    assert "mean score of 71%" in reteach and reteach.index("claims no cause") < reteach.index("holds the others")


def test_doubts_with_one_cause_are_settled_by_one_key(small, page, serve):
    small("grade", "q1", {f"s{number}.ipynb": work(f"0\nimport missing_{number}\ndel x\nx") for number in (1, 2, 3)})
    opened(page, serve("mark", "q1", "--course", small.course.root))
    expect(page.locator("#together")).to_contain_text("with 2 more")
    page.keyboard.press("t")
    page.get_by_text("Give each 10 of 10").click()
    expect(page.locator("#notice")).to_contain_text("Settled 3.")
    assert small.scores() == {"s1": 10, "s2": 10, "s3": 10}
    page.keyboard.press("u")
    expect(page.locator("#notice")).to_have_text("Undone.")
    assert small.scores() == {"s1": None, "s2": None, "s3": None}
