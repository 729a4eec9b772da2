"""Keep each state of a problem set's source, and load the one that stands now."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from autograder.checking.stock import files_for
from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.notebooks.assignment import Assignment, Part, Role, read_assignment
from autograder.notebooks.bundle import as_one_file, read_notebooks, unbundled
from autograder.notebooks.cells import Unreadable, read_cells
from autograder.notebooks.handout import Cut, cut
from autograder.notebooks.manifest import with_kit_cell, with_manifest
from autograder.notebooks.packing import pack
from autograder.notebooks.rubrics import items_in, key_in, without_rubric
from autograder.notebooks.versions import Version
from autograder.records.facts import Edition, HandoutFound, Received, every, latest
from autograder.records.rubrics import with_rubric
from autograder.records.values import EditionQuestion
from autograder.storage.course import Course
from autograder.storage.encoding import to_json
from autograder.storage.ledger import Ledger


def take_up_source(ledger: Ledger) -> None:
    """Add an edition if the source has changed. The release and the handout are left as they are."""
    if has_source_changed(ledger):
        _require_same_question_names(ledger)
        ledger.add(new_edition(ledger))
    course, name = ledger.course, ledger.name
    if released := read_notebooks(course.release(name).parent, course.notebooks(name)):
        take_up_handout(ledger, released)


def _require_same_question_names(ledger: Ledger) -> None:
    """Marks go by a question's name, and among several notebooks that name includes the notebook's."""
    if not ledger.has_any(Received):
        return
    edition = ledger.edition
    before = set(unbundled(ledger.file(edition.source), edition.notebook))
    now = set(ledger.course.notebooks(ledger.name))
    if len(before) == len(now) == 1:
        return
    added, removed = sorted(now - before), sorted(before - now)
    if len(before) == 1 or len(now) == 1 or (added and removed):
        changes = [*(f"{name} is new" for name in added), *(f"{name} is gone" for name in removed)]
        raise CourseError(
            f"The notebooks in source/{ledger.name} have changed since work was handed in: {', '.join(changes)}. "
            "The questions would get new names and lose their marks, so nothing was changed. "
            "Put the folder back as it was. A further notebook can be an assignment of its own."
        )


def has_source_changed(ledger: Ledger) -> bool:
    edition = latest(Edition, ledger.class_facts())
    return edition is None or edition.source_digest != _source_digest(ledger.course, ledger.name)


def take_up_handout(ledger: Ledger, handout: bytes) -> None:
    known = {fact.handout for fact in ledger.class_facts() if isinstance(fact, Edition | HandoutFound)}
    if digest(handout) not in known:
        ledger.add(HandoutFound(ledger.keep(handout)))


def current_assignment(ledger: Ledger) -> Assignment:
    """Its cells alone, without the files and earlier versions that grading needs."""
    edition = ledger.edition
    return _read(ledger.name, ledger.file(edition.source), ledger.file(edition.handout))


_read = lru_cache(maxsize=4)(read_assignment)


def load_assignment(ledger: Ledger) -> Assignment:
    current, facts = ledger.edition, ledger.class_facts()
    assignment = assemble(ledger.course, ledger.name, ledger.file(current.source), ledger.file(current.handout))
    older = {edition.grading_digest: edition for edition in every(Edition, facts)}
    del older[current.grading_digest]
    earlier = [
        read_assignment(ledger.name, ledger.file(edition.source), ledger.file(edition.handout)).version
        for edition in older.values()
    ]
    for found in every(HandoutFound, facts):
        try:
            earlier.append(Version(read_cells(ledger.file(found.handout)), {}))
        except Unreadable:
            continue  # nobody can have worked from it
    return replace(assignment, earlier=earlier)


def assemble(course: Course, name: str, source: bytes, handout: bytes) -> Assignment:
    assignment = read_assignment(name, source, handout)
    packing = pack(
        support_files(course, name), course.source(name).stem, read_cells(source), assignment.version.handout
    )
    return replace(assignment, packing=packing)


def own_exercises_in(course: Course, assignment: Assignment) -> list[bytes]:
    """The instructor's modules that this problem set uses."""
    if not course.own_exercises():
        return []
    from autograder.exercises import catalogue  # slow, and needed only when the source has changed

    names = {check.name for part in assignment.parts for check in part.checks} - catalogue().keys()
    return [path.read_bytes() for path in files_for(names, course.root)]


def support_files(course: Course, name: str) -> dict[str, bytes]:
    """Data and other files that lie beside the source notebook, by relative path."""
    folder = course.source(name).parent
    paths = [
        path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".ipynb"
    ]
    wanted = [path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)]
    return {path.as_posix(): (folder / path).read_bytes() for path in wanted}


def versions_of(grade_id: str, editions: Sequence[Edition]) -> list[EditionQuestion]:
    """The question in each edition that had it."""
    return [question for edition in editions if (question := edition.question(grade_id))]


def new_edition(ledger: Ledger) -> Edition:
    course, name = ledger.course, ledger.name
    source_digest = _source_digest(course, name)
    cuts = {notebook: _cut(course.source(name).with_name(notebook), course) for notebook in course.notebooks(name)}
    handouts = {notebook: with_kit_cell(versions.handout) for notebook, versions in cuts.items()}
    source = as_one_file({notebook: versions.solved for notebook, versions in cuts.items()})
    assignment = assemble(course, name, source, as_one_file(handouts))
    for notebook, handout in handouts.items():
        alone = replace(read_assignment(name, cuts[notebook].solved, handout), packing=assignment.packing)
        handouts[notebook] = with_manifest(handout, alone)
    files = _digests(assignment.packing.handed_out | assignment.packing.for_tests)
    exercises = [digest(module) for module in own_exercises_in(course, assignment)]
    # Not the notebook's bytes, which change whenever the instructor runs it.
    cells = [(part.grade_id, part.role, part.points, _tested(part), part.handout.source) for part in assignment.parts]
    code = [part for part in assignment.parts if part.handout.kind == "code"]
    set_up = [part.source for part in code if part.role in (Role.LOCKED, Role.GIVEN)]
    editions = every(Edition, ledger.class_facts())
    return Edition(
        source_digest=source_digest,
        grading_digest=digest(to_json([cells, files, exercises])),
        inputs_digest=digest(to_json([set_up, files])),
        notebook=course.source(name).name,
        source=ledger.keep(source),
        master=ledger.keep(as_one_file({notebook: versions.master for notebook, versions in cuts.items()})),
        handout=ledger.keep(as_one_file(handouts)),
        questions=tuple(_question(part, assignment, editions) for part in assignment.questions),
        cell_timeout=next(iter(cuts.values())).cell_timeout,
    )


def _cut(path: Path, course: Course) -> Cut:
    try:
        read_cells(path.read_bytes())
    except Unreadable as problem:
        raise CourseError(f"Cannot read {path}: {problem}") from None
    return cut(path, course.root)


def _source_digest(course: Course, name: str) -> str:
    """Of the notebooks, the files beside them, and the course's settings, headers and exercises."""
    notebooks = [course.source(name).with_name(notebook) for notebook in course.notebooks(name)]
    shared = [course.config, *course.root.glob("autotests.yml"), *course.root.glob("source/*.ipynb")]
    paths = [*notebooks, *sorted(shared), *course.own_exercises()]
    return digest(
        to_json([[(path.name, digest(path.read_bytes())) for path in paths], _digests(support_files(course, name))])
    )


def _tested(part: Part) -> str:
    return without_rubric(part.source, part.handout.kind) if part.is_marked_by_hand else part.source


def _question(part: Part, assignment: Assignment, editions: Sequence[Edition]) -> EditionQuestion:
    question = EditionQuestion(
        part.grade_id, part.points or 0, part.is_marked_by_hand, assignment.titles[part.grade_id]
    )
    if not question.by_hand:
        return question
    kind = part.handout.kind
    prose = key_in(part.source, kind).notes
    return with_rubric(question, items_in(part.source, kind), prose, versions_of(part.grade_id, editions))


def _digests(files: dict[str, bytes]) -> dict[str, str]:
    return {name: digest(content) for name, content in sorted(files.items())}
