import shutil
import textwrap

import click

from thrice.cli.common import at_terminal, current_workspace, say
from thrice.cli.decide import recovered
from thrice.cli.scan import scan_options
from thrice.cli.ui import prompts
from thrice.cli.ui.follow_up import offer_follow_ups, offer_guards
from thrice.cli.ui.queue import Queue
from thrice.cli.ui.reading import offer_reading, report_reading
from thrice.cli.ui.scan_report import explain_nothing_found, mention_older_history, run_scan
from thrice.cli.ui.sharing import offer_sharing
from thrice.errors import UserError
from thrice.model.candidates import SUPPRESSED, SURFACED
from thrice.reading.writers import choose_writer
from thrice.review.queue.drafts import pending_drafts
from thrice.scan.drafts import draft_candidates
from thrice.scan.run import ScanOptions
from thrice.scan.triage import competes, triage
from thrice.text import count
from thrice.workspace.paths import Workspace
from thrice.workspace.scaffold import initialise
from thrice.workspace.settings import load_settings

_TWINS = """Without one, use these commands:
  thrice scan, then thrice draft    find what repeats, and draft it
  thrice draft --yes                have your own model read the history
  thrice list, thrice show NAME     read the drafts (both take --json)
  thrice approve NAME --digest DIGEST
  thrice reject NAME --reason TEXT
  thrice defer NAME"""


@click.command()
@scan_options
@click.option(
    "--read", is_flag=True, help="Offer to have your model read, even if you declined or little is new."
)
def review(options: ScanOptions, read: bool) -> None:
    """Scan this repository's history, offer to have your model read it, and decide each draft."""
    workspace = current_workspace()
    if not at_terminal():
        raise UserError("The review queue needs a terminal, so nothing was changed.", hint=_TWINS)
    if not workspace.is_initialised:
        say("thrice keeps a redacted log in memory/ and drafts in skills/drafts/.\nBoth are hidden from git.")
        if not prompts.confirm("Set this repository up?"):
            raise UserError("Nothing was changed.", hint="Run `thrice demo` to try it on a made-up history.")
    if read:
        choose_writer()  # says what to do where there is none
    open_queue(workspace, options, asks_now=read)
    offer_guards(workspace)
    if offer_follow_ups(workspace):
        open_queue(workspace, options, offers_reading=False)
    offer_sharing(workspace)


def open_queue(
    workspace: Workspace, options: ScanOptions, *, offers_reading: bool = True, asks_now: bool = False
) -> None:
    """Scans, drafts and reviews, until the person stops or nothing is left. It needs a terminal."""
    initialise(workspace)
    report = run_scan(recovered(workspace), options)
    if (
        taken := offers_reading
        and not report.is_off
        and offer_reading(workspace, options, is_asked_for=asks_now)
    ):
        report_reading(workspace, taken)
        triage(workspace, options.top)
    held_back = draft_candidates(workspace).held_back
    queue = Queue(workspace)
    if not queue.waiting():
        if not taken:
            explain_nothing_found(report)
        return
    if not taken:
        mention_older_history(workspace, options)
    if held_back:
        say(f"The queue is full, so {count(held_back, 'more draft')} will follow as you decide these.")
    try:
        while queue.run() and _find_more(queue, options):
            pass
    finally:
        _summarise(queue)


def _summarise(queue: Queue) -> None:
    say()
    width = shutil.get_terminal_size().columns
    for action, names in queue.done.items():
        line = f"{action.capitalize() + ':':11}{', '.join(names)}"
        say(
            textwrap.fill(
                line, width, subsequent_indent=" " * 11, break_on_hyphens=False, break_long_words=False
            )
        )
    if queue.sitting.tip:
        say(f"{'Commit:':11}{queue.sitting.tip[:7]}; `thrice undo NAME` takes one decision back")
    if pending := len(pending_drafts(queue.workspace)):
        say(f"{'Pending:':11}{count(pending, 'draft')}, for the next `thrice review`")


def _find_more(queue: Queue, options: ScanOptions) -> bool:
    """Offers the next candidates, and says whether to go on."""
    workspace = queue.workspace
    # A deferred draft keeps its place among the surfaced, so the next best may still be suppressed.
    undecided = [
        c for c in triage(workspace, options.top) if c.state in (SURFACED, SUPPRESSED) and competes(c)
    ]
    following = undecided[: options.top or load_settings(workspace).top]
    if not following:
        say("\nNothing else repeats often enough yet.")
        return False
    say("\nNext:")
    for found in following:
        say(f"  {found.why} ({found.suggested_skill_name})")
    if not prompts.confirm(f"Draft and review the next {len(following)}?"):
        return False
    if draft_candidates(workspace, [found.cluster_id for found in following]).written:
        return True
    say("The queue is full. Approve or reject some of the pending drafts first.")
    return False
