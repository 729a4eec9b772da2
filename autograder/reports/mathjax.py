"""MathJax for pages that must work offline. jupyter-server-mathjax carries version 2.7, with the STIX fonts."""

import shutil
from pathlib import Path

SCRIPT = "MathJax.js?config=TeX-AMS-MML_HTMLorMML-full"
SETTINGS = {
    "messageStyle": "none",
    "showMathMenu": False,
    "positionToHash": False,  # the page keeps the reader's place itself
    "menuSettings": {"inTabOrder": False},
    "fast-preview": {"disabled": True},
    "tex2jax": {"processClass": "math", "processEnvironments": False},
    "TeX": {"noErrors": {"disabled": True}},
    "HTML-CSS": {
        "availableFonts": [],
        "preferredFont": None,
        "webFont": "STIX-Web",
        "imageFont": None,
        "matchFontHeight": False,  # measuring the text round every formula is slow
        "scale": 112,
        "EqnChunkFactor": 20,  # show the first screen at once, and then the rest in one go
        "EqnChunkDelay": 10,
    },
}
#: In Firefox, MathJax gives up its fonts if they seem to be outside a file:// page's folder, as Firefox once refused
#: those. A slide's address, such as deck.html#/3, looks to it like another folder.
KEEP_THE_FONTS = """MathJax.Hub.Register.StartupHook("HTML-CSS Jax Config", () => {
  MathJax.OutputJax["HTML-CSS"].allowWebFonts ||= "otf";
});"""
#: What it loads for TeX on a web page. The rest of its package is mostly speech rules and translations.
_PARTS = ["LICENSE", "MathJax.js", "config", "extensions/TeX", "fonts", "jax/element", "jax/output/HTML-CSS"]


def copy_mathjax(folder: Path) -> None:
    from jupyter_server_mathjax import __file__ as package

    for part in _PARTS:
        source = Path(package).with_name("static") / part
        (folder / part).parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, folder / part, copy_function=shutil.copyfile, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, folder / part)
