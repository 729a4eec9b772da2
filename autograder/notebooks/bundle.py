"""An assignment may have several notebooks. They are then kept as one file, a bundle, which `read_cells` can read.

Two notebooks may use one grade id, so in a bundle each id starts with its notebook's name, as in `problem2/part-a`.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from autograder.common.files import write_whole

_KEY = "mlr_notebooks"
_START = f'{{"{_KEY}": '.encode()


def bundled(notebooks: Mapping[str, bytes]) -> bytes:
    """The notebooks are by file name. Their line ends make no difference."""
    texts = {}
    for name, data in sorted(notebooks.items()):
        texts[name] = data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n")
    return json.dumps({_KEY: texts}).encode()


def as_one_file(notebooks: Mapping[str, bytes]) -> bytes:
    """An assignment's only notebook stays as it is."""
    return next(iter(notebooks.values())) if len(notebooks) == 1 else bundled(notebooks)


def unbundled(data: bytes, name_if_alone: str) -> dict[str, bytes]:
    """The notebooks by file name. A file that is not a bundle is one notebook, under `name_if_alone`."""
    try:
        texts = json.loads(data)[_KEY] if data.startswith(_START) else None
        if texts:  # a student's file may only look like a bundle, so its names are not trusted as paths
            return {
                PurePath(name).with_suffix(".ipynb").name: text.encode(errors="replace") for name, text in texts.items()
            }
    except (ValueError, AttributeError, RecursionError):
        pass
    return {name_if_alone: data}


def id_prefix(file_name: str) -> str:
    """What the grade ids of this notebook start with, in a bundle. A grade id cannot have a space."""
    return f"{file_name.removesuffix('.ipynb').replace(' ', '_')}/"


def read_notebooks(folder: Path, names: Sequence[str]) -> bytes:
    """Those of an assignment's notebooks that are in this folder, as one file. Empty if there are none."""
    found = {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}
    if not found:
        return b""
    return as_one_file(found) if len(names) == 1 else bundled(found)


def write_notebooks(path: Path, data: bytes) -> None:
    """`path` is where an only notebook goes. Several go beside it."""
    for name, notebook in unbundled(data, path.name).items():
        write_whole(path.with_name(name), notebook)
