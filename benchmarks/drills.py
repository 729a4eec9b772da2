"""The time to draw a question and render it as HTML, with its prompts and options, for every drill.

python benchmarks/drills.py
"""

from statistics import median

from autograder.materials.skills import skills
from autograder.questions.catalogue import find_drill
from autograder.questions.fairness import try_drill
from autograder.questions.figures import PICTURE

SEEDS = range(1_000_001, 1_000_041)


def main() -> None:
    milliseconds: dict[str, dict[str, float]] = {"Without a figure": {}, "With a figure": {}}
    for name in skills():
        report = try_drill(find_drill(name), SEEDS)
        has_figure = any(PICTURE.search(question.text) for question in report.questions)
        milliseconds["With a figure" if has_figure else "Without a figure"][name] = 1000 * report.median_seconds
    print("| Drills | Number | The median drill | The slowest drill |\n|---|---|---|---|")
    for kind, times in milliseconds.items():
        slowest = max(times, key=lambda name: times[name])
        print(f"| {kind} | {len(times)} | {median(times.values()):.1f} ms | {times[slowest]:.1f} ms, `{slowest}` |")


if __name__ == "__main__":
    main()
