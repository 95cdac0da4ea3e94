import click

from thrice.cli.common import current_workspace, json_option, print_json, say, warn
from thrice.review.drafts import find_draft
from thrice.review.recovery import recover
from thrice.scan.drafts import Drafted, draft_candidates, refresh_draft
from thrice.text import count


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--refresh", is_flag=True, help="Renew an uncommitted draft's evidence, keeping your edits.")
@json_option
def draft(ids: tuple[str, ...], refresh: bool, as_json: bool) -> None:
    """Write drafts for the surfaced candidates, or for those named, even if suppressed or covered."""
    if refresh and not ids:
        raise click.UsageError("--refresh needs a candidate's id or a draft's name.")
    workspace = current_workspace()
    recover(workspace)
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
