"""Pack the kit: mlrlib, the student's side of the checker, the drills, and the exercises that the handout uses."""

import ast
import importlib.metadata
import re
import symtable
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from autograder import materials
from autograder.common.files import zipped
from autograder.exercises import file_of
from autograder.materials.route import PACKAGE, ROUTE_FILE
from autograder.materials.skills import skills

_STUDENTS_SIDE = (
    "__init__.py",
    "common/*.py",
    "notebooks/__init__.py",
    "notebooks/bundle.py",
    "notebooks/cells.py",
    "notebooks/own_table.py",
    "notebooks/pictures.py",
    "notebooks/study_manifest.py",
    "questions/*.*",
    "materials/*.py",
    "student/*.py",
    "checking/**/*.py",
    "exercises/*.py",
)
#: The pure Python libraries that typeset a drill, which Colab or a bare kernel may lack. Each goes with its licence.
_LIBRARIES = ("latex2mathml", "markdown-it-py", "markupsafe", "mdit-py-plugins", "mdurl")
_SOURCE_IN_KIT = "autograder/_notebooks/source"
_CALL = re.compile(r"""\b(?:check|hint|solution|practice_data)\(\s*(?:name\s*=\s*)?["'](\w+)["']""")


def names_used_in(code: str) -> set[str]:
    """The exercises and the practice data that this code asks for."""
    return set(_CALL.findall(code))


def kit(handout_name: str, names: Collection[str], own_files: Mapping[str, bytes]) -> bytes:
    """`names` are the exercises and practice data to include, if they are ours.

    `own_files` hold the instructor's checks and the personal tables.
    """
    paths = [path for pattern in _STUDENTS_SIDE for path in PACKAGE.glob(pattern)]
    paths += PACKAGE.with_name("mlrlib").rglob("*.py")
    files = {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in sorted(paths)}
    files |= {f"mlrlib/_datasets/{path.name}": path.read_bytes() for path in sorted(materials.DATASETS.iterdir())}
    files["mlr_kit.py"] = Path(__file__).with_name("loader.py").read_bytes()
    files[f"{_SOURCE_IN_KIT}/{ROUTE_FILE.name}"] = ROUTE_FILE.read_bytes()
    files |= {f"{_SOURCE_IN_KIT}/{file_name}": content for file_name, content in own_files.items()}
    drill_files = sorted({skill.file for skill in skills().values()})
    files |= {f"{_SOURCE_IN_KIT}/{path.parent.name}/{path.name}": path.read_bytes() for path in drill_files}
    files |= _library_files()
    for path in sorted({path for name in names if (path := file_of(name))}):
        # Named for the handout too, so that the exercises of several kits can be unpacked side by side.
        folder = f"{path.parent.name} for {handout_name}"
        files[f"{_SOURCE_IN_KIT}/{folder}/{path.name}"] = _only(names, path.read_text(encoding="utf-8")).encode()
    return zipped(files)


def _library_files() -> dict[str, bytes]:
    files = {}
    for library in _LIBRARIES:
        for path in importlib.metadata.files(library) or []:
            if path.suffix in (".py", ".txt") or path.name == "METADATA" or path.name.startswith("LICENSE"):
                files[f"libraries/{path.as_posix()}"] = path.read_binary()
    return {name: content for name, content in files.items() if "/../" not in name}


def _only(names: Collection[str], code: str) -> str:
    """A module's imports, and the statements that these names depend on. The rest would give other answers away."""
    statements = ast.parse(code).body
    kept: set[ast.stmt] = {statement for statement in statements if isinstance(statement, ast.Import | ast.ImportFrom)}
    needed = set(names)
    defined = {statement: _defined_by(statement) for statement in statements}
    while found := [statement for statement in statements if statement not in kept and needed & defined[statement]]:
        kept.update(found)
        needed.update(name for statement in found for name in _global_names_in(statement))
    return ast.unparse(ast.Module([statement for statement in statements if statement in kept], [])) + "\n"


def _defined_by(statement: ast.stmt) -> set[str]:
    table = symtable.symtable(ast.unparse(statement), "<statement>", "exec")
    return {symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned()}


def _global_names_in(statement: ast.stmt) -> Iterator[str]:
    """A function's own variables do not count, though one may be named like another exercise."""
    tables = [symtable.symtable(ast.unparse(statement), "<statement>", "exec")]
    while tables:
        table = tables.pop()
        tables += table.get_children()
        yield from (symbol.get_name() for symbol in table.get_symbols() if symbol.is_global())
