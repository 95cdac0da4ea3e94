import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from thrice.cli.common import current_workspace, json_option, print_json, say, warn
from thrice.cli.ui.scan_report import print_candidate, print_scan, summary_of
from thrice.model.candidates import DRAFTED, SURFACED
from thrice.scan.run import ScanOptions
from thrice.scan.run import scan as scan_workspace
from thrice.text import count
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.projects import claim_folder


def scan_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds scan's flags, and passes them on as `options`."""
    top = click.option(
        "--top",
        metavar="N",
        type=click.IntRange(min=1),
        help="Offer N exact repeats at a time.  [default: 3]",
    )
    return top(scope_options(command))


def scope_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags that say which history is meant, and passes them on as `options`."""

    @click.option(
        "--from",
        "sources",
        multiple=True,
        metavar="PATH",
        type=click.Path(path_type=Path),
        help="Read this file or folder, not the default places. Repeatable.",
    )
    @click.option("--all-projects", is_flag=True, help="Count work done in any repository.")
    @click.option(
        "--since", metavar="WHEN|all", help="Look from a date or an age (14d) on, or at everything."
    )
    @functools.wraps(command)
    def with_options(
        sources: tuple[Path, ...],
        all_projects: bool,
        since: str | None,
        top: int | None = None,
        **others: Any,
    ) -> None:
        command(options=ScanOptions(sources, all_projects, since, top), **others)

    return with_options


@click.command()
@json_option
@scan_options
@click.option(
    "--claim",
    "claimed",
    multiple=True,
    metavar="FOLDER",
    help="From now on, count work done in or below this folder as this project's. Repeatable.",
)
def scan(options: ScanOptions, claimed: tuple[str, ...], as_json: bool) -> None:
    """Read new agent history and find what repeats. Scanning twice changes nothing."""
    for folder in claimed:
        claim_folder(current_workspace(), folder)
    print_scan(options, as_json=as_json)


@click.command()
@json_option
@click.option("--background", is_flag=True, help="Print only errors. The hooks use this.")
@scan_options
def done(options: ScanOptions, background: bool, as_json: bool) -> None:
    """Close a session: scan, and draw lessons and preferences from it."""
    if background:
        scan_workspace(current_workspace(), options)
    else:
        print_scan(options, as_json=as_json)


@click.command()
@click.option("--all", "everything", is_flag=True, help="Include what waits, is not needed, or is decided.")
@json_option
def candidates(everything: bool, as_json: bool) -> None:
    """List what has been found, best first, without scanning."""
    store = CandidateStore(current_workspace())
    for problem in store.problems:
        warn(problem)
    listed = [c for c in store.ranked() if everything or c.state in (SURFACED, DRAFTED) or not c.rank]
    if as_json:
        print_json({"candidates": [summary_of(candidate) for candidate in listed]})
        return
    for candidate in listed:
        print_candidate(candidate)
    if len(store.by_id) > len(listed):
        say(f"{count(len(store.by_id) - len(listed), 'other')}: `thrice candidates --all`.")
    elif not listed:
        say("Nothing has been found yet. Run `thrice review`.")
