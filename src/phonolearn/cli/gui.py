import webbrowser
from importlib.util import find_spec
from typing import Annotated

from cyclopts import Parameter

from phonolearn.cli.screen import say
from phonolearn.errors import error


def gui(
    *,
    port: Annotated[int, Parameter(help="On this computer only. 0 takes any that is free.")] = 0,
    browser: Annotated[bool, Parameter(help="Open the page.", negative_bool="no-")] = True,
) -> None:
    if not all(map(find_spec, ("starlette", "uvicorn", "python_multipart"))):
        remedy = 'Install the extra: pip install ".[gui]" in phonolearn\'s folder.'
        raise error("no-server", "The web page needs Starlette and Uvicorn.", remedy)
    from phonolearn.gui.serving import serve

    def ready(address: str) -> None:
        say(f"The page is at {address} until you press Ctrl-C.")
        if browser:
            webbrowser.open(address)

    serve(port, ready)
