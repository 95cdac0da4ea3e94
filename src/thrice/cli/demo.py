import os
import shlex
import tempfile
from pathlib import Path

import click

from thrice.cli.common import at_terminal, say
from thrice.cli.ui.scan_report import run_scan
from thrice.review.checks.content import rule_text
from thrice.review.queue.drafts import pending_drafts
from thrice.scan.drafts import draft_candidates
from thrice.scan.run import ScanOptions
from thrice.setup.demo import create_demo
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.files import read_text
from thrice.workspace.git import require_git
from thrice.workspace.paths import open_workspace


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def demo(folder: Path | None) -> None:
    """Run the real pipeline on a made-up history, in DIR or a scratch folder. Nothing of yours is read."""
    require_git()
    root, history = create_demo(folder or Path(tempfile.mkdtemp(prefix="thrice-demo-")))
    os.environ["THRICE_HOME"] = str(
        root / ".git" / "demo-store"
    )  # made-up lessons stay out of the real store
    os.chdir(root)
    workspace, options = open_workspace(root), ScanOptions(sources=(history,))
    command = shlex.quote(os.environ.get("THRICE_COMMAND", "thrice"))  # scripts/run names itself here
    here = shlex.quote(str(root))
    say(f"Made a scratch repository with a few made-up agent sessions: {root}\n")
    if at_terminal():
        from thrice.cli.review import open_queue

        open_queue(workspace, options, offers_reading=False)
        say(f"\nSee the result: git -C {here} log --stat")
    else:
        run_scan(workspace, options)
        draft_candidates(workspace)
        drafts = pending_drafts(workspace)
        found = {candidate.cluster_id: candidate for candidate in CandidateStore(workspace).ranked()}
        for draft in drafts:
            candidate = found[draft.skill.field("cluster_id")]
            say(f"── {candidate.kind}: {draft.name}. {candidate.why}\n")
            say(f"{rule}\n" if (rule := rule_text(draft.skill)) else read_text(draft.skill.file))
        first = drafts[0]
        say(f"To decide on {first.name}:\n")
        for action in (
            f"approve {first.name} --digest {first.digest[:12]}",
            f"edit {first.name}",
            f'reject {first.name} --reason "not useful"',
            f"defer {first.name}",
        ):
            say(f"  {command} -C {here} {action}")
    say(f"\nThen, in a repository of your own: {command} review")
