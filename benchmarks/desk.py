"""Time the marking desk beside Formgrader, and the search for borrowed text beside comparing every pair.

python -m benchmarks.desk [--students 1000]
"""

import argparse
import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import combinations
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from autograder import materials
from autograder.common.files import write_whole
from autograder.reports.likeness import matches, phrases
from autograder.storage.course import Course
from autograder.tasks.create import create_course
from autograder.tasks.demo import MISTAKES, completed

#: In the page itself, from the key to the frame that shows the next answer.
_NEXT = """async () => {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "n", bubbles: true }));
    do await new Promise(requestAnimationFrame);
    while (document.querySelector("main[aria-busy=true]"));
    return (performance.now() - start) / 1000;
}"""


def essays(count: int) -> dict[str, str]:
    """Generated: two of thirty stock sentences, and sixty words at random. Every fiftieth copies the one before."""
    rng = random.Random(1)
    text = " ".join("".join(cell["source"]) for cell in json.loads(materials.lectures()[1].read_bytes())["cells"])
    words = re.findall(r"\b[a-z]{2,}\b", text)
    stock = [" ".join(words[start : start + 18]) for start in range(0, 540, 18)]
    made: list[str] = []
    for i in range(count):
        own = ". ".join([*rng.sample(stock, 2), " ".join(rng.choices(words, k=60))])
        made.append(made[-1].replace(" the ", " a ", 2) if i % 50 == 49 else f"Generated answer. {own}.")
    return {f"s{i:04}": each for i, each in enumerate(made)}


def graded_class(folder: Path, students: int) -> Course:
    course, mistakes = create_course(folder), [{}, *MISTAKES.values()]
    for i, (student, essay) in enumerate(essays(students).items()):
        notebook = completed(course, "ps1", mistakes[i % len(mistakes)] | {"advice_to_owner": essay})
        write_whole(course.submitted("ps1", student), json.dumps(notebook))
    subprocess.run([sys.executable, "-m", "autograder", "grade", "ps1"], cwd=folder, check=True, capture_output=True)
    return course


@contextmanager
def serving(course: Course, *options: str) -> Iterator[str]:
    log = course.root / "server.log"
    with log.open("w") as output:
        command, environment = [sys.executable, "-m", "autograder", "mark", *options], os.environ | {"BROWSER": "true"}
        server = subprocess.Popen(command, cwd=course.root, env=environment, stdout=output, stderr=output)
    try:
        while not (address := re.search(r"http://127\.0\.0\.1:\d+/\S*token=\w+(?=\s)", log.read_text())):
            if server.poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.02)
        yield address[0]
    finally:
        server.terminate()
        server.wait()


def time_desk(page: Page, course: Course) -> tuple[float, list[float]]:
    """Pauses of up to 1.5 s after each mark, so that some moves fall while the results are being written."""
    start = time.perf_counter()
    with serving(course) as address:
        page.goto(address)
        page.wait_for_selector("#answer img")
        opening, moves = time.perf_counter() - start, []
        for i in range(40):
            page.keyboard.press("f")
            page.wait_for_timeout(i % 16 * 100)
            moves.append(page.evaluate(_NEXT))
        if not page.inner_text("#place").startswith("Answer 41 of"):
            raise SystemExit("The desk did not move on.")
        page.wait_for_selector("#status:text-is('Saved')")
    return opening, moves


def time_formgrader(page: Page, course: Course) -> tuple[float, list[float]]:
    with closing(sqlite3.connect(course.gradebook)) as db:
        ids = [each for (each,) in db.execute("SELECT id FROM submitted_notebook LIMIT 6")]
    times = [time.perf_counter()]
    with serving(course, "--formgrader") as address:
        root, token = address.partition("/formgrader")[0], address.partition("?")[2]
        for each in ids:
            page.goto(f"{root}/formgrader/submissions/{each}/?{token}")
            page.wait_for_selector("#advice_to_owner")
            times.append(time.perf_counter())
    return times[1] - times[0], [after - before for before, after in zip(times[1:], times[2:], strict=False)]


def time_search(count: int) -> str:
    texts, start = essays(count), time.perf_counter()
    found = {each.author for each in matches(texts, "", "")}
    ours, start = time.perf_counter() - start, time.perf_counter()
    if found != set(list(texts)[49::50]):
        raise SystemExit("The search did not find just the copies that were planted.")
    max(len(one & other) for one, other in combinations(map(phrases, texts.values()), 2))
    peer = time.perf_counter() - start
    return f"| {count:,} | {ours:.2f} s | {peer:.2f} s | {peer / ours:.0f}× |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    students = parser.parse_args().students
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        course = graded_class(Path(folder) / "course", students)
        page = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        ).new_page()
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda route: route.abort())
        (opening, moves), (peer_opening, peer_moves) = time_desk(page, course), time_formgrader(page, course)
    print("| | Desk | Formgrader | Ratio |\n|---|---|---|---|")
    for label, ours, peer in (
        ("From the command to the first answer", opening, peer_opening),
        ("The next answer, at the median", median(moves), median(peer_moves)),
        ("The next answer, at worst", max(moves), max(peer_moves)),
    ):
        print(f"| {label} | {ours:.3f} s | {peer:.2f} s | {peer / ours:.0f}× |")
    print("\n| Essays | Search | Every pair | Ratio |\n|---|---|---|---|")
    for count in (students // 4, students, 4 * students):
        print(time_search(count))


if __name__ == "__main__":
    main()
