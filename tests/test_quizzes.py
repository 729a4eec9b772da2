"""Quiz files are read back by the rules of Moodle's and Canvas's importers, and compared with the questions."""

import base64
import html
import io
import os
import re
import zipfile
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from autograder.common.errors import CourseError
from autograder.exams import canvas, moodle
from autograder.exams.exam import Exam, Student, Version, WrittenQuestion
from autograder.materials.skills import skills
from autograder.questions import Question, choice, count, figure, new_axes, number
from autograder.questions.catalogue import find_drill
from autograder.questions.question import Choice

SEEDS = int(os.environ.get("MLR_TEST_SEEDS", "2"))
PROOF = WrittenQuestion(text="Prove that $H^2 = H$.", answer="Cancel the inverse.", points=2.5)
AWKWARD = r"<script>a</script> {1:SA:=b} {#1} c~d #e %50% =f &amp; ]]> log(y) \\(g\\) $\{x_{1}\} < \#~y$ h\\"
AWKWARD_AS_SEEN = r"<script>a</script> {1:SA:=b} {#1} c~d #e %50% =f & ]]> log(y) \(g\) \(\{x_{1}\} < \#~y\) h" + "\\"


def exam_of(*rows, **fields):
    """An exam, and a version for each row of questions."""
    points = round(sum(question.points for question in rows[0]), 6)
    exam = Exam(name="midterm", title="Midterm", minutes=50, points=points, instructions="", edition=1, plan_digest="")
    return replace(exam, **fields), [Version(number=n, questions=row) for n, row in enumerate(rows, 1)]


def simple(answer=4.92, text="Some data.", **settings):
    return Question(text, [number("What is it?", answer, working="Divide.", **settings)])


@cache
def every_drill():
    return exam_of(*([find_drill(name).draw(seed) for name in skills()] + [PROOF] for seed in range(SEEDS)))


def seen(markup):
    """What a browser displays, before maths is typeset."""
    return " ".join(BeautifulSoup(markup, "html.parser").get_text().split())


def letters(text):
    return re.sub(r"[^A-Za-z0-9]", "", text.replace(r"\displaystyle", ""))


def says(markup, markdown):
    """Whether the HTML has the Markdown's letters and digits, apart from pictures and the numbers of a list."""
    pieces = re.split(r"!\[.*?\]\(data:.*?\)|```text|^ *\d+\. ", markdown, flags=re.MULTILINE)
    displayed = letters(seen(markup))
    return all(letters(piece) in displayed for piece in pieces)


@dataclass
class ClozeAnswer:
    is_right: bool
    text: str
    feedback: str

    def fits(self, value):
        middle, tolerance = map(Decimal, self.text.split(":"))
        return abs(Decimal(str(value)) - middle) <= tolerance


def cloze_fields(question):
    """Each field's weight, kind and answers. A backslash protects the sign after it, and entities are decoded once."""
    fields = []
    for weight, kind, body in re.findall(r"\{(\d*):(\w+):(.*?)(?<!\\)\}", question.findtext("questiontext/text"), re.S):
        answers = []
        for answer in re.split(r"(?<!\\)~", body):
            grade, rest = re.fullmatch(r"(=|%0%)(.*)", answer, re.S).groups()
            pieces = [html.unescape(piece).replace(r"\#", "#") for piece in re.split(r"(?<!\\)#", rest, maxsplit=1)]
            answers.append(ClozeAnswer(grade == "=", pieces[0], "".join(pieces[1:])))
        fields.append((int(weight), kind, answers))
    return fields


def moodle_pools(exam, versions):
    """The questions of each category that has any."""
    pools = {}
    for question in ElementTree.fromstring(moodle.quiz_file(exam, versions).content):
        if question.get("type") == "category":
            category = question.findtext("category/text")
        else:
            pools.setdefault(category, []).append(question)
    return pools


def only_moodle_question(question):
    ((element,),) = moodle_pools(*exam_of([question])).values()
    return element


@dataclass
class Package:
    files: dict
    groups: list
    settings: dict


def canvas_package(exam, versions):
    """The files are found through the manifest."""
    archive = zipfile.ZipFile(io.BytesIO(canvas.quiz_file(exam, versions).content))
    manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
    files = {file.get("href"): archive.read(file.get("href")) for file in manifest.iterfind(".//{*}file")}
    path = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
    assessment = ElementTree.fromstring(re.sub(rb' xmlns="[^"]*"', b"", files[path], count=1)).find("assessment")
    settings = ElementTree.fromstring(files[f"{assessment.get('ident')}/assessment_meta.xml"])
    values = {setting.tag.partition("}")[2]: setting.text for setting in settings}
    return Package(files, assessment.findall("section/section"), values)


def only_canvas_item(question):
    (group,) = canvas_package(*exam_of([question])).groups
    return group.find("item")


def shown(item):
    return item.findtext("presentation/material/mattext")


def feedback(item, condition):
    """What is displayed under a condition, which is an XPath."""
    rules = [rule for rule in item.iter("respcondition") if rule.find(f"conditionvar/{condition}") is not None]
    links = [link.get("linkrefid") for rule in rules for link in rule.iter("displayfeedback")]
    return {link: item.findtext(f"itemfeedback[@ident='{link}']//mattext") for link in links}


def right_conditions(item):
    return [rule.find("conditionvar") for rule in item.iter("respcondition") if rule.findtext("setvar") == "100"]


def points_of(group):
    return Decimal(group.findtext("selection_ordering/selection/selection_extension/points_per_item"))


def test_moodle_marks_and_explains_every_drill_as_its_key_does():
    exam, versions = every_drill()
    *pools, _ = moodle_pools(exam, versions).values()
    for position, pool in enumerate(pools):
        for element, version in zip(pool, versions, strict=True):
            question = version.questions[position]
            assert says(element.findtext("questiontext/text"), question.text)
            for (weight, kind, answers), part in zip(cloze_fields(element), question.parts, strict=True):
                assert weight / sum(field[0] for field in cloze_fields(element)) == pytest.approx(
                    part.points / question.points
                )
                assert says(element.findtext("questiontext/text"), part.prompt)
                assert says(element.findtext("generalfeedback/text"), part.working)
                if isinstance(part, Choice):
                    assert kind == "MULTICHOICE_V"
                    check_cloze_options(answers, part)
                else:
                    assert kind == "NUMERICAL"
                    check_cloze_numbers(answers, part)


def check_cloze_options(answers, part):
    for answer, (letter, option) in zip(answers, part.by_letter.items(), strict=True):
        assert says(answer.text, f"({letter}) {option}")
        assert answer.is_right == (letter == part.answer)
        assert says(answer.feedback, part.mistakes.get(letter, ""))


def check_cloze_numbers(answers, part):
    def first_that_fits(value):
        return next((answer for answer in answers if answer.fits(value)), ClozeAnswer(False, "", ""))

    low, high = (Decimal(str(end)) for end in part.accepted)
    assert all(first_that_fits(value).is_right for value in (low, part.answer, high))
    assert not any(first_that_fits(value).is_right for value in (low - Decimal("1e-12"), high + Decimal("1e-12")))
    assert float(answers[0].text.split(":")[0]) == pytest.approx(part.answer, rel=1e-4)
    for wrong, explanation in part.mistakes.items():
        assert not first_that_fits(wrong).is_right
        assert says(first_that_fits(wrong).feedback, explanation)


def test_canvas_marks_and_explains_every_drill_as_its_key_does():
    exam, versions = every_drill()
    package = canvas_package(exam, versions)
    assert sum(map(points_of, package.groups)) == Decimal(package.settings["points_possible"]) == exam.points
    places = [(q, p) for q, question in enumerate(versions[0].questions[:-1]) for p in range(len(question.parts))]
    for group, (position, index) in zip(package.groups[:-1], places, strict=True):
        assert group.findtext("selection_ordering/selection/selection_number") == "1"
        for item, version in zip(group.findall("item"), versions, strict=True):
            question = version.questions[position]
            part = question.parts[index]
            assert points_of(group) == part.points
            assert says(shown(item), question.text)
            assert all(says(shown(item), earlier.prompt) for earlier in question.parts[: index + 1])
            assert says(feedback(item, "other")["general_fb"], part.working)
            if isinstance(part, Choice):
                check_canvas_options(item, part)
            else:
                check_canvas_numbers(item, part)


def check_canvas_options(item, part):
    (right,) = right_conditions(item)
    for label, (letter, option) in zip(item.iter("response_label"), part.by_letter.items(), strict=True):
        assert says(label.findtext(".//mattext"), f"({letter}) {option}")
        assert (right.findtext("varequal") == label.get("ident")) == (letter == part.answer)
        comments = feedback(item, f"varequal[.='{label.get('ident')}']")
        assert says("".join(comments.values()), part.mistakes.get(letter, ""))


def check_canvas_numbers(item, part):
    in_range, *precise = right_conditions(item)
    assert (float(in_range.findtext("vargte")), float(in_range.findtext("varlte"))) == part.accepted
    assert all(part.accepted[0] <= float(other.findtext("or/varequal")) <= part.accepted[1] for other in precise)
    assert all(says(feedback(item, "other")["general_incorrect_fb"], text) for text in part.mistakes.values())


@pytest.mark.parametrize("answer", [0.0000123456789, -0.00123, 1, 9.99999999996, 123456789.5, 0])
def test_canvas_does_not_round_what_a_student_types(answer):
    """It does unless it recognises an answer with precision, by these signs."""
    _, precise = right_conditions(only_canvas_item(simple(answer, absolute_tolerance=0.00006)))
    low, value, high = (precise.findtext(path) for path in ("or/and/vargt", "or/varequal", "or/and/varlte"))
    assert low.endswith("5") and high.endswith("5")
    assert Decimal(value) - Decimal(low) == Decimal(high) - Decimal(value)
    assert (Decimal(high) - Decimal(low)).normalize().as_tuple().digits == (1,)


def test_a_canvas_item_shows_earlier_prompts_but_no_answer():
    parts = [
        choice("Which model?", "The larger", wrong=[("The smaller", "Look again.")], working="Compare them."),
        number("What is its slope?", 7.654, working="Divide."),
        count("How many terms has it?", 31, working="Count them."),
    ]
    texts = [seen(shown(group.find("item"))) for group in canvas_package(*exam_of([Question("Data.", parts)])).groups]
    assert "slope" not in texts[0]
    assert re.search("Data.*Which model.*larger.*smaller.*its slope.*Answer only this part.*How many", texts[2])
    assert not re.search(r"7\.65|31|Compare|Divide|Count|Look again", " ".join(texts))


@pytest.mark.parametrize(
    ("points", "weights", "in_canvas"),
    [([0.5, 1.5], [1, 3], ["0.5", "1.5"]), ([5 / 3] * 3, [5, 5, 5], ["1.67", "1.66", "1.67"])],
)
def test_fractions_of_a_point(points, weights, in_canvas):
    question = Question("Data.", [count("How many?", 3, working="Count.", points=share) for share in points])
    assert [weight for weight, _, _ in cloze_fields(only_moodle_question(question))] == weights
    assert list(map(points_of, canvas_package(*exam_of([question])).groups)) == list(map(Decimal, in_canvas))


def test_the_width_of_a_moodle_box_does_not_depend_on_the_answer():
    def width(answer):
        ((_, _, answers),) = cloze_fields(only_moodle_question(simple(answer)))
        return max(len(answer.text.split(":")[0]) for answer in answers)

    assert width(3) == width(-1234.5) == width(0.00123)


def test_awkward_text_stays_text():
    part = choice(AWKWARD, AWKWARD, wrong=[(f"={AWKWARD}", AWKWARD)], working=AWKWARD)
    question = Question(f"{AWKWARD}\x0b", [part])
    element = only_moodle_question(question)
    ((_, _, (right, wrong)),) = cloze_fields(element)
    assert (seen(right.text), seen(wrong.text)) == (f"(a) {AWKWARD_AS_SEEN}", f"(b) ={AWKWARD_AS_SEEN}")
    assert seen(wrong.feedback) == AWKWARD_AS_SEEN
    assert element.findtext("questiontext/text").count("{") == 1
    for markup in (element.findtext("questiontext/text"), shown(only_canvas_item(question))):
        assert seen(markup).startswith(f"{AWKWARD_AS_SEEN} {AWKWARD_AS_SEEN}")
        assert r"\(g" not in markup

    title = '<b>"A" & B</b>'
    settings = canvas_package(*exam_of([simple()], title=title, instructions=AWKWARD)).settings
    assert (settings["title"], seen(settings["description"])) == (title, AWKWARD_AS_SEEN)
    (instructions,), _ = moodle_pools(*exam_of([simple()], instructions=AWKWARD)).values()
    assert seen(instructions.findtext("questiontext/text")) == AWKWARD_AS_SEEN


def test_a_picture_is_a_file_with_its_description():
    picture = figure(new_axes("x", "y"), "An empty plot")
    png = base64.b64decode(picture.partition("base64,")[2].rstrip(")"))
    question = Question(picture, [choice("Which?", picture, wrong=[("None", "It is there.")], working="Look.")])

    element = only_moodle_question(question)
    file = element.find("questiontext/file")
    image = BeautifulSoup(element.findtext("questiontext/text"), "html.parser").img
    assert (image["src"], image["alt"]) == (f"@@PLUGINFILE@@/{file.get('name')}", "An empty plot")
    assert base64.b64decode(file.text) == png
    ((_, _, (option, _)),) = cloze_fields(element)
    assert BeautifulSoup(option.text, "html.parser").img["src"] in picture  # a field can have no files

    package = canvas_package(*exam_of([question]))
    image = BeautifulSoup(shown(package.groups[0].find("item")), "html.parser").img
    assert package.files[image["src"].removeprefix("%24IMS-CC-FILEBASE%24/")] == png
    assert image["alt"] == "An empty plot"


def test_a_printout_keeps_its_columns():
    lines = "      Estimate\nx1        -1.5\n"
    question = simple(text=f"```text\n{lines}```")
    for markup in (only_moodle_question(question).findtext("questiontext/text"), shown(only_canvas_item(question))):
        printout = BeautifulSoup(markup, "html.parser").pre
        assert printout.text == lines
        assert "white-space:pre;" in printout["style"]


def test_only_graders_see_a_model_answer():
    essay = only_moodle_question(PROOF)
    assert (essay.get("type"), essay.findtext("defaultgrade")) == ("essay", "2.5")
    assert [child.tag for child in essay if "Cancel" in "".join(child.itertext())] == ["graderinfo"]
    item = ElementTree.tostring(only_canvas_item(PROOF), encoding="unicode")
    assert "essay_question" in item and "Prove that" in item and "Cancel" not in item


def test_no_file_names_a_student_or_a_drill():
    exam, versions = exam_of([replace(simple(), name="secret_name", title="Secret title")])
    versions = [replace(versions[0], student=Student("secret_id", "Secret Student"))]
    for content in (moodle.quiz_file(exam, versions).content, *canvas_package(exam, versions).files.values()):
        assert b"secret" not in content.lower()


def test_a_canvas_quiz_is_unpublished_and_hides_its_results():
    settings = canvas_package(*exam_of([simple()])).settings
    safe = {"available": "false", "hide_results": "always", "show_correct_answers": "false", "allowed_attempts": "1"}
    assert safe.items() <= settings.items()


def test_canvas_allows_more_time_only_if_parts_are_split():
    assert canvas_package(*exam_of([simple()])).settings["time_limit"] == "50"
    exam, versions = exam_of([Question("Data.", [*simple().parts, *simple().parts])])
    assert canvas_package(exam, versions).settings["time_limit"] == "100"
    assert "100 minutes, and not 50" in " ".join(canvas.quiz_file(exam, versions).next_steps)


def test_the_steps_for_moodle_give_the_category_and_the_marks():
    exam, versions = exam_of([simple(points=4), PROOF])
    quiz = moodle.quiz_file(exam, versions)
    category = next(iter(moodle_pools(exam, versions))).split("/")[1]
    assert quiz.file_name == "midterm-moodle.xml"
    assert f'"{category}"' in " ".join(quiz.next_steps)
    assert "maximum marks to 4, 2.5, and the maximum grade to 6.5." in " ".join(quiz.next_steps)


def test_different_files_share_no_pool_and_the_same_exam_gives_the_same_file():
    exams = [
        exam_of([simple(1)]),
        exam_of([simple(1)], edition=2),
        exam_of([simple(2)]),
        exam_of([simple(1)], [simple(2)]),
    ]
    assert len({category for exam in exams for category in moodle_pools(*exam)}) == len(exams)
    assert len({canvas_package(*exam).groups[0].find("item").get("ident") for exam in exams}) == len(exams)
    for system in (moodle, canvas):
        assert system.quiz_file(*exams[0]) == system.quiz_file(*exam_of([simple(1)]))


def test_a_question_that_canvas_would_drop_is_refused():
    with pytest.raises(CourseError, match="Question 2, version 1 is too long for Canvas"):
        canvas.quiz_file(*exam_of([simple(), replace(PROOF, text="word " * 3300)]))
