"""What surrounds every command: the streams, errors and the exit status."""

import gc
import io
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from thrice.errors import UserError
from thrice.workspace.failures import explained


def run(command: Callable[[], int]) -> NoReturn:
    """Exits with the command's status, or 1 when it is refused or fails, or 130 when it is interrupted."""
    gc.set_threshold(50_000, 20, 20)  # a scan keeps most of what it allocates
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(command())
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:  # the reader has gone, and flushing at exit would complain again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except UserError as error:
        _fail(error.message, error.hint)
    except OSError as error:
        failure = explained(error)
        _fail(failure.message, failure.hint)
    finally:
        gc.freeze()  # or Python searches all that a scan built for cycles, on its way out


def _fail(message: str, hint: str) -> NoReturn:
    from thrice.privacy.redact import Redactor
    from thrice.text import printable

    # An error may quote its input, or a git hook's output.
    print(Redactor().without_secrets(printable(f"Error: {message}\n{hint}")), file=sys.stderr)
    sys.exit(1)
