"""What each control on the page does to a workspace."""

from collections.abc import Mapping
from typing import Any

from phonolearn.errors import error
from phonolearn.examples import example_files
from phonolearn.gui.starters import STARTERS
from phonolearn.gui.workspace import Workspace


def act(space: Workspace, action: Mapping[str, Any]) -> str | None:
    """Carry out an action, and return the id of any control that should then have the focus."""
    sources, said, focus = space.sources, "", None
    match action:
        case {"do": "look"}:
            return None
        case {"do": "example", "name": str(name)}:
            said = sources.open_example(example_files(name))
        case {"do": "start", "command": str(command)} if command in STARTERS:
            said, focus = sources.open_example(STARTERS[command].files), "run"
            space.choose(command)
            space.run(command)
        case {"do": "paste"}:
            focus = f"text-{sources.add_blank().number}"
        case {"do": "edit", "source": str(n), "name": str(what), "value": str(value)}:
            sources.edit(int(n), what, value)
        case {"do": "remove", "source": str(n)}:
            said, focus = sources.remove(int(n)), "undo"
        case {"do": "remove-all"}:
            said, focus = sources.remove_all(), "undo"
        case {"do": "undo"}:
            space.undo()
        case {"do": "go", "command": str(command)}:
            space.choose(command)
            focus = "run"
        case {"do": "choose", "command": str(command)}:
            space.choose(command)
        case {"do": "set", "command": str(command), "name": str(name), "value": str(value)}:
            space.set(command, name, value)
        case {"do": "run", "command": str(command)}:
            space.run(command)
        case {"do": "cancel", "result": str(n)}:
            space.outcome(int(n)).job.cancel()
            focus = "run"
        case {"do": "enough", "result": str(n)}:
            space.outcome(int(n)).job.enough, focus = True, "run"
        case {"do": "show", "result": str(n)}:
            space.show(int(n))
        case {"do": "discard", "result": str(n)}:
            space.discard(int(n))
            focus = "run"
        case {"do": "restore", "result": str(n)}:
            said, focus = space.restore(int(n)), "run"
        case {"do": "open", "result": str(n), "part": str(part)}:
            space.open_part(int(n), part)
        case {"do": "view", "result": str(n), "part": str(part), "options": dict(options)}:
            space.outcome(int(n)).options[part] = {str(k): str(v) for k, v in options.items()}
        case _:
            raise error("bad-request", "That was not understood.", "Reload the page.")
    if said or sources.before is None:  # an offer to undo stands for as long as it can be met
        space.notice = said
    return focus
