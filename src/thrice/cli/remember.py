import sys
from pathlib import Path

import click

from thrice.cli.common import json_option, optional_workspace, print_json, say
from thrice.identity import preferences as identity
from thrice.identity.importing import parse_entries, read_entries
from thrice.text import count
from thrice.workspace.files import decode_text


@click.command()
@click.argument("text", nargs=-1)
@click.option("--tags", multiple=True, metavar="A,B", help="`preference` and `team-standard` weigh more.")
@click.option(
    "--import",
    "source",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Import text (a memory on each line), JSON Lines or SuperLocalMemory's memory.db; - reads stdin.",
)
@json_option
def remember(text: tuple[str, ...], tags: tuple[str, ...], source: str | None, as_json: bool) -> None:
    """Store a memory. It is part of `thrice context` from now on.

    Secrets are removed first. `thrice identity memories` lists what is stored, and
    `thrice identity forget` removes it.
    """
    if bool(text) == bool(source):
        raise click.UsageError("Give either the text to remember, or --import FILE.")
    if source:
        _import(source, tags, as_json)
        return
    result = identity.remember(optional_workspace(), " ".join(text), tags)
    if as_json:
        print_json(result.as_json())
        return
    say(f"Remembered as #{result.memory.id} in profile {result.profile}. Agents get it in your words.")
    for pattern, stance, confidence in result.patterns:
        say(f"  {stance} {pattern}: {confidence:.0%}")


def _import(source: str, tags: tuple[str, ...], as_json: bool) -> None:
    if source == "-":
        entries = parse_entries(decode_text(sys.stdin.buffer.read()), "the input")
    else:
        entries = read_entries(Path(source))
    results = identity.import_memories(optional_workspace(), entries, tags)
    if as_json:
        added = sum(result.added for result in results)
        print_json({"added": added, "profiles": [result._asdict() for result in results]})
        return
    for profile, added, skipped in results:
        note = f" Skipped {skipped:,} imported before." if skipped else ""
        say(f"Imported {count(added, 'memory', 'memories')} into profile {profile}.{note}")
    if not results:
        say("It holds no memories.")
