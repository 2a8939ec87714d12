"""The library's messages name flags and commands. Here they become the page's own controls."""

import re
from functools import cache

from markupsafe import Markup, escape

from phonolearn.gui.commands import COMMANDS
from phonolearn.gui.fields import Field
from phonolearn.gui.sources import FEATURES, TEST
from phonolearn.learners.catalogue import LEARNERS
from phonolearn.learners.settings import flag
from phonolearn.results.html import advice

# `results.html.advice` writes this element. Users' text is escaped, so it cannot pass for one.
_MARKED = re.compile(r'<code class="command">([^<]*)</code>( [\w.-]*\w)?')
_WITHOUT_FIELD = {
    "--test": f"the role “{TEST}”",
    "--features": f"the role “{FEATURES}”",
    "--json": "the JSON download",
    "--out": "the download",
}


@cache
def _fields() -> dict[str, Field]:
    every = (
        field
        for command in COMMANDS.values()
        for learner in LEARNERS
        for field in command.all_fields({"learner": learner})
    )
    return {flag(field.name): field for field in reversed([*every])}


def _control(found: re.Match[str]) -> str:
    named, after = found[1], found[2] or ""
    if field := _fields().get(named):
        is_value = (
            after.strip() in (*field.choices, field.blank or None)
            or after.strip().replace(".", "").isdigit()
        )
        label = escape(field.label)
        return f"“{label}:{after}”" if is_value else f"“{label}”{after}"
    if command := COMMANDS.get(named.removeprefix("phonolearn ")):
        return f"“{command.title}”{after}"
    return _WITHOUT_FIELD[named] + after if named in _WITHOUT_FIELD else found[0]


def with_controls(html: str) -> str:
    """What has no control, such as `phonolearn run`, stays as it is typed in a terminal."""
    return _MARKED.sub(_control, html)


def plainly(message: object) -> str:
    """A message in the page's words, as plain text."""
    return Markup(with_controls(advice(message))).striptags()
