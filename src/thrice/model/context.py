"""What an agent is told at the start of a session."""

from typing import NamedTuple


class Context(NamedTuple):
    text: str
    solutions: list[str]  # ids of those in the text, whose use is counted
