"""Imports run one way."""

import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
#: A module may import from its own layer, and from those after it.
LAYERS = [
    ["autograder.__main__", "autograder.cli"],
    ["autograder.tasks"],
    ["autograder.exams"],
    ["autograder.slides"],
    ["autograder.marking"],
    ["autograder.reports"],
    ["autograder.migrations"],
    ["autograder.sync"],
    ["autograder.lms"],
    ["autograder.storage"],
    ["autograder.grading"],
    ["autograder.sandbox"],
    ["autograder.jupyter"],
    ["autograder.__init__", "autograder.student"],
    ["autograder.notebooks"],
    ["autograder.records"],
    ["autograder.kit"],
    ["autograder.questions"],
    ["autograder.exercises"],
    ["autograder.checking"],
    ["autograder.materials"],
    ["autograder.common"],
    ["mlrlib"],
]
MODULES = sorted(path for package in ("autograder", "mlrlib") for path in (ROOT / package).rglob("*.py"))


def layer(module):
    """None for other people's packages, and for a name that is not a module."""
    name = "autograder.__init__" if module == "autograder" else module
    return next((i for i, names in enumerate(LAYERS) if f"{name}.".startswith(tuple(f"{n}." for n in names))), None)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "write imports in full"
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_imports_run_one_way(path):
    own = layer(".".join(path.relative_to(ROOT).with_suffix("").parts))
    # `from autograder import materials` names the package only to reach a module in it.
    names = [name for name in imports(path) if name != "autograder"]
    assert own is not None, "give the new module a layer"
    assert not [name for name in names if (other := layer(name)) is not None and other < own]
    if own == layer("autograder.student") or own >= layer("autograder.records"):
        assert not [name for name in imports(path) if name.startswith(("nbgrader", "typer"))]


def test_the_engine_names_no_lecture_or_exercise():
    from autograder.exercises import catalogue

    particular = {name for name in catalogue() if name.count("_") > 1 or name in ("hat_matrix", "design_matrix")}
    for path in (ROOT / "autograder").rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        assert not re.search(r"lecture \d+, ", text), path
        assert not particular & set(re.findall(r"[\"'](\w+)[\"'-]", text)), path


def test_the_records_rules_touch_no_file():
    used = {name.partition(".")[0] for path in (ROOT / "autograder" / "records").glob("*.py") for name in imports(path)}
    assert not used & {"os", "pathlib", "shutil", "sqlite3"}


def test_no_modules_of_mlrlib_import_each_other():
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / "mlrlib").rglob("*.py")}
    modules = {name.removesuffix(".__init__"): path for name, path in modules.items() if name != "mlrlib.__init__"}
    graph = {name: set(imports(path)) & set(modules) for name, path in modules.items()}
    # `from mlrlib.formula import functions` names the package only to reach a module in it.
    graph = {name: needed - {name.rpartition(".")[0]} for name, needed in graph.items()}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("mlrlib.inference") < order.index("mlrlib.model") < order.index("mlrlib.selection")


@pytest.mark.skipif(sys.platform != "linux", reason="some are installed only on Linux")
def test_every_package_that_is_imported_is_declared():
    def plain(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = set(map(plain, project["dependencies"] + project["optional-dependencies"]["slides"]))
    imported = {name.partition(".")[0] for path in MODULES for name in imports(path)}
    providers = packages_distributions()
    others = imported - sys.stdlib_module_names - {"autograder", "mlrlib"}
    assert {plain(providers[name][0]) for name in others} - declared == set()
