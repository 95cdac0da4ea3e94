import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import click

from thrice.cli.common import say
from thrice.errors import UserError
from thrice.lessons.learning_store import LearningStore
from thrice.setup.install import SERVE_HINT

DEFAULT_PORT = 57374


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    help="0 picks a free one.",
)
@click.option(
    "--no-auth", is_flag=True, help="Ask for no token. Any program on this machine can then connect."
)
def serve(port: int, no_auth: bool) -> None:
    """Serve learnings over HTTP on 127.0.0.1, until Ctrl-C."""
    with needing_the_extra("serve"):
        from thrice.serve.http import listen, run_server
    store = LearningStore()
    token = None if no_auth else secrets.token_urlsafe(24)
    with listen(port) as listener:
        host, port = listener.getsockname()
        header = f'-H "Authorization: Bearer {token}" ' if token else ""
        say(f"Serving {store.directory} on http://{host}:{port}. Ctrl-C stops it. Try:")
        say(f"  curl {header}http://{host}:{port}/memory")
        run_server(listener, token)


@contextmanager
def needing_the_extra(command: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"`thrice {command}` needs {error.name}, which is not installed.",
            hint=SERVE_HINT,
        ) from None
