import click

from thrice.cli.common import at_terminal, current_workspace, say
from thrice.cli.decide import recovered
from thrice.cli.scan import scan_options
from thrice.cli.ui import prompts
from thrice.cli.ui.queue import Queue
from thrice.cli.ui.scan_report import explain_nothing_found, run_scan
from thrice.errors import UserError
from thrice.model.candidates import SUPPRESSED, SURFACED
from thrice.review.drafts import pending_drafts
from thrice.scan.drafts import draft_candidates
from thrice.scan.run import ScanOptions
from thrice.scan.triage import triage
from thrice.text import count
from thrice.workspace.paths import Workspace
from thrice.workspace.scaffold import initialise
from thrice.workspace.settings import load_settings

_TWINS = """Without one, use its twins:
  thrice scan, then thrice draft    find what repeats, and draft it
  thrice list, thrice show NAME     read the drafts (both take --json)
  thrice approve NAME --digest DIGEST
  thrice reject NAME --reason TEXT
  thrice defer NAME"""


@click.command()
@scan_options
def review(options: ScanOptions) -> None:
    """Scan this repository's history, draft what repeats, and decide each draft."""
    workspace = current_workspace()
    if not at_terminal():
        raise UserError("The review queue needs a terminal, so nothing was changed.", hint=_TWINS)
    if not workspace.is_initialised:
        say("thrice keeps a redacted log in memory/ and drafts in skills/drafts/.\nBoth are hidden from git.")
        if not prompts.confirm("Set this repository up?"):
            raise UserError("Nothing was changed.", hint="Run `thrice demo` to try it on a made-up history.")
    open_queue(workspace, options)


def open_queue(workspace: Workspace, options: ScanOptions) -> None:
    """Scans, drafts and reviews, until the person stops or nothing is left. It needs a terminal."""
    initialise(workspace)
    report = run_scan(recovered(workspace), options)
    held_back = draft_candidates(workspace).held_back
    queue = Queue(workspace)
    if not queue.waiting():
        explain_nothing_found(report)
        return
    if held_back:
        say(
            f"The queue is full, so {count(held_back, 'more candidate')} will be drafted as you decide these."
        )
    while True:
        try:
            is_empty = queue.run()
        finally:
            _summarise(queue)
        if not is_empty or not _draft_more(workspace, options):
            return


def _summarise(queue: Queue) -> None:
    say()
    for action, names in queue.done.items():
        say(f"{action.capitalize() + ':':11}{', '.join(names)}")
    if pending := len(pending_drafts(queue.workspace)):
        say(f"{'Pending:':11}{count(pending, 'draft')}, for the next `thrice review`")


def _draft_more(workspace: Workspace, options: ScanOptions) -> bool:
    # A deferred draft keeps its place among the surfaced, so the next best may still be suppressed.
    undecided = [found for found in triage(workspace, options.top) if found.state in (SURFACED, SUPPRESSED)]
    following = undecided[: options.top or load_settings(workspace).top]
    if not following:
        say("Nothing else repeats often enough yet.")
        return False
    say(f"{'Next:':11}{', '.join(found.suggested_skill_name for found in following)}")
    if not prompts.confirm(f"Draft and review the next {len(following)}?"):
        return False
    if draft_candidates(workspace, [found.cluster_id for found in following]).written:
        return True
    say("The queue is full. Approve or reject some of the pending drafts first.")
    return False
