"""Findings in the form that GitHub Actions shows beside a file's lines."""

import os
import re

import click

from thrice.text import one_line

github_option = click.option(
    "--github", is_flag=True, help="Add GitHub annotations (automatic in GitHub Actions)."
)
_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}


def wants_annotations(github: bool) -> bool:
    return github or os.environ.get("GITHUB_ACTIONS") == "true"


def plain_line(text: str) -> str:
    """A file's name may be in it, and a runner obeys `::command` at a line's start, and `##[command]`."""
    return re.sub(r"^:(?=:)|#(?=#\[)", r"\g<0>\\", one_line(text, 10_000))


def annotation(level: str, message: str, path: str, line: int = 0) -> str:
    place = path.translate(str.maketrans(_ESCAPES | {":": "%3A", ",": "%2C"})) + f",line={line}" * bool(line)
    return f"::{level} file={place}::{message.translate(str.maketrans(_ESCAPES))}"
