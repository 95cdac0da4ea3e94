"""Where the program starts. The plain forms of `list`, `validate` and `scan` skip click's slow import."""

import gc
import sys
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from thrice.cli.running import run

_SWITCHES = {
    "list": {"--json"},
    "validate": {"--json", "--strict", "--github"},
    "scan": {"--json", "--all-projects"},
}


def start(arguments: list[str] | None = None) -> NoReturn:
    arguments = sys.argv[1:] if arguments is None else arguments
    gc.disable()  # imports make no garbage, and looking for it would take a fifth of a short run
    try:
        if command := _plain_command(*arguments):
            run(command)
        from thrice.cli.main import main

        main(arguments)
    finally:
        gc.freeze()  # or Python would search all that is left for garbage, only to exit


def zeref_validate() -> NoReturn:
    start(["validate", *sys.argv[1:]])


def _plain_command(name: str = "", *words: str) -> Callable[[], int] | None:
    """None for anything else, which click then runs, or refuses."""
    since = None
    if name == "scan" and "--since" in words[:-1]:
        place = words.index("--since")
        since, words = words[place + 1], words[:place] + words[place + 2 :]
    if name not in _SWITCHES or not _SWITCHES[name].issuperset(words) or not (since or "").isascii():
        return None
    return partial(_run_plainly, name, set(words), since)


def _run_plainly(name: str, switches: set[str], since: str | None) -> int:
    as_json = "--json" in switches
    if name == "validate":
        from thrice.cli.findings import print_validation

        return print_validation(strict="--strict" in switches, github="--github" in switches, as_json=as_json)
    if name == "list":
        from thrice.cli.listing import print_drafts

        print_drafts(as_json=as_json)
        return 0
    from thrice.cli.ui.progress import ProgressLine
    from thrice.cli.ui.scan_report import print_scan
    from thrice.scan.run import ScanOptions
    from thrice.workspace.progress import listening

    with listening(ProgressLine()):
        print_scan(ScanOptions(all_projects="--all-projects" in switches, since=since), as_json=as_json)
    return 0
