"""The manual as a site: `sphinx-build docs build/site`."""

import re
from pathlib import Path

from pygments.lexers.special import TextLexer

from phonolearn import __version__

project, release = "phonolearn", __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_title = "furo", f"phonolearn {release}"
html_show_copyright = html_copy_source = False
html_static_path, html_css_files = ["style"], ["manual.css"]
myst_heading_anchors = 3
smartquotes = False  # an apostrophe may be a stress mark
default_role = "py:obj"
autodoc_typehints, autodoc_member_order = "none", "bysource"
napoleon_use_rtype = napoleon_attr_annotations = add_module_names = False
napoleon_custom_sections = [("Attributes", "params_style")]  # so that two may share a line
toc_object_entries_show_parents = "hide"

_README = Path(__file__).parents[1] / "README.md"
_FILE = re.compile(r'^```(\w+) title="([^"]+)"$', re.MULTILINE)


def _for_the_site(_app, name, source):
    """The pages are written to be read in the repository too, where the README is the first."""
    text = source[0]
    if name == "index":
        text = _README.read_text("utf-8").replace("](docs/", "](") + text
    text = text.replace("../README.md", "index.md")
    source[0] = _FILE.sub(r"```{code-block} \1\n:caption: \2\n", text)


def setup(app):
    app.connect("source-read", _for_the_site)
    for language in ("csv", "output"):
        app.add_lexer(language, TextLexer)
