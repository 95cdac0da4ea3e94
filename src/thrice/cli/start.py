"""Where the program starts. Plain `list` and `validate` skip click, whose import costs more than they do."""

import gc
import io
import os
import sys
from contextlib import suppress
from typing import NoReturn

from thrice.errors import UserError

_QUICK_FLAGS = {"list": {"--json"}, "validate": {"--json", "--strict", "--github"}}


def start(arguments: list[str] | None = None) -> NoReturn:
    arguments = sys.argv[1:] if arguments is None else arguments
    command, flags = "".join(arguments[:1]), set(arguments[1:])
    if command in _QUICK_FLAGS and flags <= _QUICK_FLAGS[command]:
        # These only read, so after a failure the full program runs them again, and reports it.
        with suppress(UserError, OSError):
            sys.exit(_run_quickly(command, flags))
    from thrice.cli.main import main

    try:
        main(arguments)
    finally:
        gc.freeze()  # or Python would search all that is left for garbage, only to exit


def zeref_validate() -> NoReturn:
    start(["validate", *sys.argv[1:]])


def _run_quickly(command: str, flags: set[str]) -> int:
    gc.disable()  # collecting during imports and at exit would take a fifth of the run
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        if command == "list":
            from thrice.cli.listing import print_drafts

            print_drafts(as_json="--json" in flags)
            return 0
        from thrice.cli.findings import print_validation

        return print_validation(
            strict="--strict" in flags, github="--github" in flags, as_json="--json" in flags
        )
    except BrokenPipeError:  # the reader has gone, and flushing at exit would complain again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        gc.freeze()
