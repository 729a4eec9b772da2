"""The checker's "Reread" links lead to their sections in JupyterLab.

Clicking all of them takes minutes, so set MLR_TEST_ALL_LINKS=1 for that. By default, the test clicks those whose
headings have more than letters and spaces, which are the ones that JupyterLab may fail to find.
"""

import os
import re
from collections import defaultdict

import nbformat
from playwright.sync_api import expect

from autograder.checking.display import verdict_card
from autograder.checking.verdict import Outcome, Verdict
from autograder.exercises import catalogue
from autograder.tasks.study import copy_course_into

expect.set_options(timeout=60_000)
# The links need no kernel, and seventeen of them would be slow to start.
NO_KERNELS = """() => {
    const factory = jupyterapp.docRegistry.getWidgetFactory("Notebook");
    Object.defineProperties(factory, {preferKernel: {value: false}, canStartKernel: {value: false}});
}"""


def sections_to_reread():
    by_lecture = defaultdict(set)
    for exercise in catalogue().values():
        for see in filter(None, [exercise.see, *(mistake.see for mistake in exercise.mistakes)]):
            lecture, _, heading = see.partition(", ")
            if os.environ.get("MLR_TEST_ALL_LINKS") or re.search("[^A-Za-z ]", heading):
                by_lecture[lecture].add(see)
    return {lecture: sorted(sections) for lecture, sections in by_lecture.items()}


def test_every_link_lands_on_its_heading(tmp_path, page, serve):
    sections = sections_to_reread()
    cards = [verdict_card("answer", Verdict(Outcome.WRONG, see=see)) for group in sections.values() for see in group]
    output = nbformat.v4.new_output("display_data", {"text/html": "".join(card.html("../lectures") for card in cards)})
    copy_course_into(tmp_path / "study")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("", outputs=[output])])
    nbformat.write(notebook, tmp_path / "study/assignments/links.ipynb")
    (tmp_path / "jupyter").mkdir()
    (tmp_path / "jupyter/jupyter_lab_config.py").write_text("c.LabApp.expose_app_in_browser = True")
    page.goto(serve("study", tmp_path / "study"))
    expect(page.get_by_role("heading", name="Your first check")).to_be_visible()
    page.evaluate(NO_KERNELS)

    for group in sections.values():
        for see in group:
            page.evaluate(
                "jupyterapp.commands.execute('docmanager:open', {path: 'assignments/links.ipynb'}).then(() => 0)"
            )
            page.get_by_role("link", name=see, exact=True).click()
            lecture = page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")
            anchor = see.partition(", ")[2].replace(" ", "-")
            heading = lecture.locator(f'[id="{anchor}"], [data-jupyter-id="{anchor}"]')
            expect(heading.first, see).to_be_in_viewport()
        page.evaluate("jupyterapp.shell.currentWidget.dispose()")
