"""Running the examples on a page of the manual, for the tests and for its pictures."""

import re
import shlex
from pathlib import Path

from phonolearn.cli import main

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\S*)(?: title="([^"]+)"| .*?)?\n(.*?)^```$', re.DOTALL | re.MULTILINE)


def run_blocks(page):
    """Run each block in the working folder, and then yield its language and its text."""
    names = {"__name__": "__main__"}
    for language, file, text in BLOCK.findall(page.read_text("utf-8")):
        if file:
            Path(file).parent.mkdir(exist_ok=True)
            Path(file).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                if words := shlex.split(line, comments=True):
                    assert words[0] == "phonolearn"
                    assert main(words[1:]) == (2 if "# exits with 2" in line else 0), line
        yield language, text
