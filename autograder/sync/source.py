"""Record each edition of a problem set's source, and load the current one."""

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
from autograder.notebooks.rubrics import answer_key_in, items_in, without_rubric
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
    release_folder = ledger.course.release(ledger.name).parent
    released = read_notebooks(release_folder, ledger.course.notebooks(ledger.name))
    if released:
        take_up_handout(ledger, released)


def _require_same_question_names(ledger: Ledger) -> None:
    """Marks are stored by a question's name. If there are several notebooks, that name starts with the notebook's."""
    if not ledger.has_any(Received):
        return
    edition = ledger.edition
    before = set(unbundled(ledger.file(edition.source), edition.notebook))
    now = set(ledger.course.notebooks(ledger.name))
    if len(before) == len(now) == 1:
        return
    added = sorted(now - before)
    removed = sorted(before - now)
    names_gain_or_lose_prefix = len(before) == 1 or len(now) == 1
    may_be_renamed = added and removed
    if names_gain_or_lose_prefix or may_be_renamed:
        changes = [f"{name} is new" for name in added] + [f"{name} is gone" for name in removed]
        raise CourseError(
            f"The notebooks in source/{ledger.name} have changed since work was handed in: {', '.join(changes)}. "
            "The questions would get new names and lose their marks, so nothing was changed. "
            "Put the folder back as it was. A further notebook can be an assignment of its own."
        )


def has_source_changed(ledger: Ledger) -> bool:
    edition = latest(Edition, ledger.class_facts())
    return edition is None or edition.source_digest != _source_digest(ledger.course, ledger.name)


def take_up_handout(ledger: Ledger, handout: bytes) -> None:
    """Record a handout that students may have, unless the record has it already."""
    known = {fact.handout for fact in ledger.class_facts() if isinstance(fact, Edition | HandoutFound)}
    if digest(handout) not in known:
        ledger.add(HandoutFound(ledger.store_file(handout)))


def current_assignment(ledger: Ledger) -> Assignment:
    """The current edition's cells alone, without the files and earlier versions that grading needs."""
    edition = ledger.edition
    return _read_assignment_cached(ledger.name, ledger.file(edition.source), ledger.file(edition.handout))


_read_assignment_cached = lru_cache(maxsize=4)(read_assignment)


def load_assignment(ledger: Ledger) -> Assignment:
    """The current edition with all that grading needs: its files, and the earlier versions that students may have."""
    current = ledger.edition
    facts = ledger.class_facts()
    assignment = assemble(ledger.course, ledger.name, ledger.file(current.source), ledger.file(current.handout))
    older = {edition.grading_digest: edition for edition in every(Edition, facts)}
    del older[current.grading_digest]
    earlier = []
    for edition in older.values():
        old_assignment = read_assignment(ledger.name, ledger.file(edition.source), ledger.file(edition.handout))
        earlier.append(old_assignment.version)
    for found in every(HandoutFound, facts):
        try:
            earlier.append(Version(read_cells(ledger.file(found.handout)), {}))
        except Unreadable:
            continue  # nobody can have worked from it
    return replace(assignment, earlier=earlier)


def assemble(course: Course, name: str, source: bytes, handout: bytes) -> Assignment:
    """Read an assignment, and add the files that lie beside its source."""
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

    checked_names = {check.name for part in assignment.parts for check in part.checks}
    own_names = checked_names - catalogue().keys()
    return [path.read_bytes() for path in files_for(own_names, course.root)]


def support_files(course: Course, name: str) -> dict[str, bytes]:
    """Data and other files that lie beside the source notebook, by relative path."""
    folder = course.source(name).parent
    files = {}
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith((".", "__pycache__")) for part in relative.parts)
        if path.is_file() and path.suffix != ".ipynb" and not is_hidden:
            files[relative.as_posix()] = path.read_bytes()
    return files


def versions_of(grade_id: str, editions: Sequence[Edition]) -> list[EditionQuestion]:
    """The question in each edition that had it."""
    versions = [edition.question(grade_id) for edition in editions]
    return [question for question in versions if question]


def new_edition(ledger: Ledger) -> Edition:
    """The edition that the source makes now. Its files are stored, but the fact is not yet added."""
    course = ledger.course
    name = ledger.name
    source_digest = _source_digest(course, name)

    # Each of these is by the notebook's file name.
    cuts = {notebook: _cut(course.source(name).with_name(notebook), course) for notebook in course.notebooks(name)}
    solved = {notebook: versions.solved for notebook, versions in cuts.items()}
    masters = {notebook: versions.master for notebook, versions in cuts.items()}
    handouts = {notebook: with_kit_cell(versions.handout) for notebook, versions in cuts.items()}

    source = as_one_file(solved)
    assignment = assemble(course, name, source, as_one_file(handouts))
    for notebook, handout in handouts.items():  # each handout's manifest describes that notebook alone
        alone = replace(read_assignment(name, solved[notebook], handout), packing=assignment.packing)
        handouts[notebook] = with_manifest(handout, alone)

    file_digests = _digests(assignment.packing.handed_out | assignment.packing.for_tests)
    earlier_editions = every(Edition, ledger.class_facts())
    first_cut = next(iter(cuts.values()))
    return Edition(
        source_digest=source_digest,
        grading_digest=_grading_digest(course, assignment, file_digests),
        inputs_digest=_inputs_digest(assignment, file_digests),
        notebook=course.source(name).name,
        source=ledger.store_file(source),
        master=ledger.store_file(as_one_file(masters)),
        handout=ledger.store_file(as_one_file(handouts)),
        questions=tuple(_question(part, assignment, earlier_editions) for part in assignment.questions),
        cell_timeout=first_cut.cell_timeout,
    )


def _cut(path: Path, course: Course) -> Cut:
    try:
        read_cells(path.read_bytes())
    except Unreadable as problem:
        raise CourseError(f"Cannot read {path}: {problem}") from None
    return cut(path, course.root)


def _source_digest(course: Course, name: str) -> str:
    """The digest of the notebooks, the files beside them, and the course's settings, headers and exercises."""
    notebooks = [course.source(name).with_name(notebook) for notebook in course.notebooks(name)]
    shared = [course.config, *course.root.glob("autotests.yml"), *course.root.glob("source/*.ipynb")]
    paths = [*notebooks, *sorted(shared), *course.own_exercises()]
    path_digests = [(path.name, digest(path.read_bytes())) for path in paths]
    return digest(to_json([path_digests, _digests(support_files(course, name))]))


def _grading_digest(course: Course, assignment: Assignment, file_digests: dict[str, str]) -> str:
    """This is made from the cells, and not the notebook's bytes, which change whenever the instructor runs it."""
    cells = []
    for part in assignment.parts:
        # Editing a rubric changes no automatic score.
        source = without_rubric(part.source, part.handout.kind) if part.is_marked_by_hand else part.source
        cells.append((part.grade_id, part.role, part.points, source, part.handout.source))
    exercise_digests = [digest(module) for module in own_exercises_in(course, assignment)]
    return digest(to_json([cells, file_digests, exercise_digests]))


def _inputs_digest(assignment: Assignment, file_digests: dict[str, str]) -> str:
    code = [part for part in assignment.parts if part.handout.kind == "code"]
    set_up_code = [part.source for part in code if part.role in (Role.LOCKED, Role.GIVEN)]
    return digest(to_json([set_up_code, file_digests]))


def _question(part: Part, assignment: Assignment, earlier_editions: Sequence[Edition]) -> EditionQuestion:
    question = EditionQuestion(
        grade_id=part.grade_id,
        points=part.points or 0,
        by_hand=part.is_marked_by_hand,
        title=assignment.titles[part.grade_id],
    )
    if not question.by_hand:
        return question
    return with_rubric(
        question,
        written=items_in(part.source, part.handout.kind),
        prose=answer_key_in(part.source, part.handout.kind).notes,
        earlier=versions_of(part.grade_id, earlier_editions),
    )


def _digests(files: dict[str, bytes]) -> dict[str, str]:
    return {name: digest(content) for name, content in sorted(files.items())}
