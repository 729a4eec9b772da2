"""Sphinx's settings for the book. Build it with build.py, which gathers the pages first."""

from sphinx.application import Sphinx

from autograder.reports import mathjax

project = html_title = "Multiple linear regression"
language = "en"
extensions = ["myst_nb"]

nb_execution_mode = "off"
myst_enable_extensions = ["attrs_block", "dollarmath"]
myst_dmath_double_inline = True  # as in Jupyter, $$ needs no blank line before it
myst_heading_anchors = 4
myst_update_mathjax = False  # it would write settings for a later MathJax

html_theme = "sphinx_book_theme"
html_theme_options = {
    "navbar_persistent": [],  # the sidebar already has a search box
    "use_download_button": False,
    "use_fullscreen_button": False,
    "footer_content_items": ["extra-footer.html"],
    "extra_footer": "The code and lectures are under the MIT licence. The data have their own terms.",
}
html_static_path = ["static"]
html_css_files = ["book.css"]
html_copy_source = False
html_use_index = False
html_js_files = ["book.js"]
templates_path = ["templates"]

mathjax_path = f"mathjax/{mathjax.SCRIPT}"
mathjax2_config = mathjax.SETTINGS

_BEFORE_MATHJAX = 400  # Sphinx loads MathJax at priority 500


def setup(app: Sphinx) -> None:
    app.add_js_file(None, body=mathjax.KEEP_THE_FONTS, type="text/x-mathjax-config", priority=_BEFORE_MATHJAX)
