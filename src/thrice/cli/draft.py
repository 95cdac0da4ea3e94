import click

from thrice.cli.common import current_workspace, json_option, print_json, say, warn
from thrice.cli.ui.scan_report import run_scan
from thrice.review.drafts import find_draft
from thrice.review.recovery import recover
from thrice.scan.drafts import Drafted, draft_candidates, refresh_draft
from thrice.scan.on_request import Answer, draft_about, draft_session
from thrice.scan.run import ScanOptions
from thrice.text import count
from thrice.workspace.paths import Workspace


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--refresh", is_flag=True, help="Renew an uncommitted draft's evidence, keeping your edits.")
@click.option("--about", metavar="TEXT", help="Draft from the turns on this topic, however few.")
@click.option("--session", metavar="ID|last", help="Draft from what worked in one session.")
@json_option
def draft(ids: tuple[str, ...], refresh: bool, about: str | None, session: str | None, as_json: bool) -> None:
    """Write drafts: for the surfaced candidates or those named, about a topic, or from a session."""
    if refresh and not ids:
        raise click.UsageError("--refresh needs a candidate's id or a draft's name.")
    if bool(ids) + (about is not None) + (session is not None) > 1:
        raise click.UsageError("Give ids, --about or --session, and only one of them.")
    workspace = current_workspace()
    recover(workspace)
    if about is None and session is None:
        _draft_candidates(workspace, ids, refresh, as_json)
        return
    run_scan(workspace, ScanOptions())  # what was done a minute ago is not in the log yet
    answer = draft_about(workspace, about) if about is not None else draft_session(workspace, session or "")
    _report(workspace, answer, as_json)


def _report(workspace: Workspace, answer: Answer, as_json: bool) -> None:
    if as_json:
        drafts = [find_draft(workspace, answer.draft.name).as_json(workspace)]
        print_json({"drafts": drafts, "held_back": 0, "evidence": answer.evidence})
        return
    say(f"{'Drafted' if answer.is_new else 'Already drafted:'} {workspace.display(answer.draft.file)}")
    say(answer.evidence)
    if answer.covered_by:
        say(f"{answer.covered_by} may cover this already.")
    say(f"Next: `thrice review`, or `thrice polish {answer.draft.name}` to have your own agent rewrite it.")


def _draft_candidates(workspace: Workspace, ids: tuple[str, ...], refresh: bool, as_json: bool) -> None:
    result = (
        Drafted([refresh_draft(workspace, name) for name in ids], 0)
        if refresh
        else draft_candidates(workspace, ids)
    )
    if as_json:
        drafts = [find_draft(workspace, skill.name).as_json(workspace) for skill in result.written]
        print_json({"drafts": drafts, "held_back": result.held_back})
    else:
        for skill in result.written:
            say(f"{'Refreshed' if refresh else 'Drafted'} {workspace.display(skill.file)}")
        if result.written:
            say("Next: `thrice review`.")
        elif not result.held_back:
            say("Nothing new to draft. See `thrice list` for pending drafts, or run `thrice scan`.")
    if result.held_back:
        warn(f"{count(result.held_back, 'candidate')} held back by a full queue. Run `thrice review`.")
        if ids:
            raise click.exceptions.Exit(1)
