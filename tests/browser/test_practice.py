"""Practice with answer boxes, in JupyterLab."""

import nbformat
from playwright.sync_api import expect

from autograder.questions.catalogue import find_drill
from autograder.questions.drill import mistake_name
from autograder.student.practice_record import read_attempts
from tests.browser.test_studying import menu
from tests.helpers import command, wait_until

NAME = "partial_f_from_printouts"


def test_a_learner_answers_corrects_a_mistake_and_goes_on(tmp_path, page, serve):
    study = tmp_path / "study"
    command("study", study, "--no-launch")
    cell = nbformat.v4.new_code_cell(f'from autograder import practice\npractice("{NAME}", seed=3)')
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), study / "welcome.ipynb")
    page.goto(serve("study", study))
    expect(page.locator(".jp-Toolbar-kernelName")).to_contain_text("Python 3")
    expect(page.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute("data-status", "idle")
    menu(page, "Run", "Run All Cells")

    statistic, conclusion = find_drill(NAME).draw(3).parts
    wrong, explanation = next(iter(statistic.mistakes.items()))
    boxes = page.locator(".mlr-practice")
    for typed, reply in [("about 3", "cannot be read"), (f"{wrong:.3f}".replace(".", ","), mistake_name(explanation))]:
        boxes.get_by_label("Answer 1").fill(typed)
        boxes.get_by_label("Answer 1").press("Enter")
        expect(boxes).to_contain_text(reply)
    boxes.get_by_label("Answer 1").fill(f"{2 * statistic.answer:.4f} / 2")
    boxes.get_by_label("Answer 2").select_option(conclusion.answer)
    boxes.get_by_role("button", name="Check").click()
    expect(boxes.locator(".mlr-reply.right")).to_have_count(2)
    expect(boxes).to_contain_text("Only the first try")
    assert [attempt.is_right for attempt in read_attempts(study)] == [False, True]

    boxes.get_by_role("button", name="Show solution").click()
    expect(boxes.locator(".solution math").first).to_be_visible()
    boxes.get_by_role("link", name="lecture 7, The partial F-test").click()
    expect(page.locator(".lm-TabBar-tab.jp-mod-current")).to_contain_text("07-f-tests")
    page.get_by_role("tab", name="welcome.ipynb").click()
    boxes.get_by_role("button", name="Next question").click()
    expect(boxes).not_to_contain_text("seed=3)")
    expect(boxes.locator(".mlr-reply")).to_have_count(0)
    expect(boxes.get_by_label("Answer 1")).to_have_value("")

    # The boxes die with the kernel, so the saved notebook has the question's text in their place.
    page.keyboard.press("ControlOrMeta+s")
    wait_until(lambda: "Residual standard error" in (study / "welcome.ipynb").read_text(encoding="utf-8"))
    (output,) = nbformat.read(study / "welcome.ipynb", 4).cells[0].outputs
    assert sorted(output.data) == ["text/html", "text/plain"]
