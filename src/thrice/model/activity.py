"""What one session did, digested for lessons and preferences. All text is already redacted."""

from typing import NamedTuple


class Ran(NamedTuple):
    """One command, as mining read it."""

    program: str  # without its folder, and behind any runner
    key: str  # program and subcommands, such as "cargo test"
    words: tuple[str, ...]  # as they were written
    runners: tuple[str, ...] = ()  # the words before the program, such as `uv run`


class Fix(NamedTuple):
    """A verified fix: a command failed, something changed, and it passed."""

    ts: str
    step: str  # program and subcommands, such as "cargo test"
    failed: str  # the command that failed
    error: str  # the line of output that says what went wrong; may be empty
    worked: str  # the command that passed; equal to `failed` when only files changed
    edited: tuple[str, ...]  # files changed in between, relative to the repository
    is_trap: bool  # the form of the command was at fault, not the code


class Activity(NamedTuple):
    """Given again, whole, each time its session grows."""

    session: str
    project: str  # the repository's path, with the home folder as ~
    ts: str  # of the latest event
    prompts: list[tuple[str, str]]  # time and text of what the person typed
    corrections: list[tuple[str, str]]  # time and text of standing instructions ("never use …")
    commands: list[Ran]  # distinct commands that succeeded and did more than look around
    edited: list[str]  # distinct paths, relative to the repository
    fixes: list[Fix]
    errors: list[str]  # distinct error lines of the failures that were mended
