import click

from thrice.cli.common import optional_workspace
from thrice.cli.serve import needing_the_extra


@click.command()
def mcp() -> None:
    """Serve context, memories, lessons and drafts to an agent, over MCP on stdio.

    It serves the repository that it starts in; `thrice -C DIR mcp` picks another. No tool approves.
    """
    with needing_the_extra("mcp"):
        from thrice.serve.mcp import serve_stdio
    serve_stdio(optional_workspace())
