from importlib.util import find_spec

import click

from thrice.cli.common import optional_workspace
from thrice.errors import UserError


@click.command()
def mcp() -> None:
    """Serve context, memories, lessons and drafts to an agent, over MCP on stdio.

    It serves the repository that it starts in; `thrice -C DIR mcp` picks another. No tool can approve a draft.
    """
    if find_spec("mcp") is None:
        raise UserError("The MCP SDK is not installed.", hint='Run `pip install "thrice[serve]"`.')
    from thrice.serve.mcp import build_server  # the SDK takes a second to import

    build_server(optional_workspace()).run("stdio")
