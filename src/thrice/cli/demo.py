import os
import shlex
import tempfile
from pathlib import Path

import click

from thrice.cli.common import at_terminal, say
from thrice.cli.list import kind_in_words
from thrice.cli.ui.outcomes import catch_up, describe
from thrice.cli.ui.scan_report import run_scan
from thrice.cli.usage import print_usage
from thrice.review.checks.content import rule_text
from thrice.review.decisions.approve import approve_drafts
from thrice.review.queue.drafts import RULE, pending_drafts
from thrice.review.record.approved_items import everything_kept
from thrice.scan.drafts import draft_candidates
from thrice.scan.run import ScanOptions
from thrice.setup.demo import FORTNIGHT, SKILL, add_later_sessions, create_demo
from thrice.workspace import clock
from thrice.workspace.files import read_text
from thrice.workspace.git import require_git
from thrice.workspace.paths import Workspace, open_workspace


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def demo(folder: Path | None) -> None:
    """Draft, approve and follow up on a made-up history, in DIR or a scratch folder.

    It reads nothing of yours, and calls no model. With no terminal, it approves the rule for you.
    """
    require_git()
    with clock.fixed_at(clock.now() - FORTNIGHT):
        root, history = create_demo(folder or Path(tempfile.mkdtemp(prefix="thrice-demo-")))
        os.environ["THRICE_HOME"] = str(root / ".git/demo-store")  # keeps made-up lessons out of the real one
        os.chdir(root)
        workspace, options = open_workspace(root), ScanOptions(sources=(history,))
        say(f"Made a scratch repository with a few made-up agent sessions: {root}\n")
        if at_terminal():
            from thrice.cli.review import open_queue

            open_queue(workspace, options, offers_reading=False)
        else:
            _draft_and_approve_the_rule(workspace, options)
    if kept := everything_kept(workspace):
        has_rule = any(one.skill.field("kind") == RULE for one in kept)
        has_skill = any(one.skill.name == SKILL for one in kept)
        added = add_later_sessions(root, history, has_rule=has_rule, has_skill=has_skill)
        say(f"\n── Two weeks pass, with {added} more made-up sessions. Did it help? `thrice usage` counts:\n")
        run_scan(workspace, options)
        print_usage(workspace)
    _name_next_steps(workspace)


def _draft_and_approve_the_rule(workspace: Workspace, options: ScanOptions) -> None:
    run_scan(workspace, options)
    draft_candidates(workspace)
    drafts = pending_drafts(workspace)
    for draft in drafts:
        say(f"── A draft {kind_in_words(draft.kind)}: {draft.name}. {draft.why}\n")
        say(f"{rule}\n" if (rule := rule_text(draft.skill)) else read_text(draft.skill.file))
    say("── At a terminal, you decide. Here, the demo approves the rule.\n")
    for outcome in approve_drafts(workspace, [draft.name for draft in drafts if draft.kind == RULE]):
        describe(workspace, outcome)
    catch_up(workspace)


def _name_next_steps(workspace: Workspace) -> None:
    command = shlex.quote(os.environ.get("THRICE_COMMAND", "thrice"))  # scripts/run names itself here
    here = shlex.quote(str(workspace.root))
    for draft in pending_drafts(workspace)[:1]:
        say(f"\nTo decide on {draft.name}:\n")
        for action in (
            f"approve {draft.name} --digest {draft.digest[:12]}",
            f"edit {draft.name}",
            f'reject {draft.name} --reason "not useful"',
            f"defer {draft.name}",
        ):
            say(f"  {command} -C {here} {action}")
    say()
    if everything_kept(workspace):
        say(f"To see what was committed: git -C {here} log --stat")
    say(f"Then, in a repository of your own: {command} review")
