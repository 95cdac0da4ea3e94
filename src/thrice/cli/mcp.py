import click

from thrice.cli.common import optional_workspace
from thrice.errors import UserError


@click.command()
def mcp() -> None:
    """Serve context, memories, lessons and drafts to an agent, over MCP on stdio.

    It serves the repository that it starts in; `thrice -C DIR mcp` picks another. No tool approves.
    """
    try:
        from thrice.serve.mcp import serve_stdio
    except ModuleNotFoundError as error:
        raise UserError(
            f"`thrice mcp` needs {error.name}, which is not installed.",
            hint="Install thrice[serve]: in thrice's clone, run `pip install '.[serve]'`.",
        ) from None
    serve_stdio(optional_workspace())
