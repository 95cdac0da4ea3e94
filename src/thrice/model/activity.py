"""What sessions did, digested for lessons and preferences. All text is already redacted."""

from typing import NamedTuple


class Ran(NamedTuple):
    """One command, as mining read it."""

    program: str  # without its folder, and behind any runner
    key: str  # program and subcommands, such as "cargo test"
    words: tuple[str, ...]  # as they were written
    runners: tuple[str, ...] = ()  # the words before the program, such as `uv run`


class Activity(NamedTuple):
    """One session. It is given again, whole, each time it grows."""

    session: str
    project: str  # the repository's path, with the home folder as ~
    ts: str  # of the latest event
    prompts: list[tuple[str, str]]  # time and text of what the person typed
    corrections: list[tuple[str, str]]  # time and text of standing instructions ("never use …")
    commands: list[Ran]  # distinct commands that succeeded and did more than look around
    edited: list[str]  # distinct paths, relative to the repository
    errors: list[str]  # distinct error lines


class Fix(NamedTuple):
    """An error, and the fix that the trap detector found for it."""

    ts: str  # of its latest failure
    projects: list[str]  # where it struck, the latest first
    signatures: list[str]  # that it goes by, the main one first
    error: str
    title: str
    advice: str  # the error and its fix, in a sentence
    sessions: int  # in which the fix held
    root_cause: str = ""  # only what the error itself names
    examples: tuple[tuple[str, str], ...] = ()  # a command that failed, and what then worked
    is_remedy: bool = False  # another command has to be run first, where others change the command itself
    is_narrow: bool = False  # depends on this project's folders or scripts
