import shutil

import click

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.review.decisions.unfinished import HOW_TO_RECOVER, unfinished_decisions
from thrice.review.queue.drafts import Draft, pending_drafts
from thrice.text import count, one_line

_KINDS = {"trap": "rule", "rule": "rule", "guard": "guard", "update": "update", "watch": "follow-up"}


@click.command("list")
@json_option
def list_drafts(as_json: bool) -> None:
    """List the drafts that await a decision, best first."""
    workspace = current_workspace()
    drafts = pending_drafts(workspace)
    unfinished = unfinished_decisions(workspace)
    if as_json:
        print_json({"drafts": [draft.as_json(workspace) for draft in drafts], "unfinished": unfinished})
        return
    for decision in unfinished:
        say(f"{decision} {HOW_TO_RECOVER}")
    if not drafts:
        say("No pending drafts. `thrice review` looks for new ones.")
        return
    width = shutil.get_terminal_size((120, 24)).columns
    for draft in drafts:
        say(f"{draft.name}  ({', '.join(draft_facts(draft))})")
        if draft.why:
            say(f"  {draft.why}")
        say(f"  {one_line(draft.skill.field('description') or draft.skill.problem, max(width - 2, 40))}")
    say(f"\n{count(len(drafts), 'pending draft')}. Next: `thrice review`, or `thrice show NAME`.")


def draft_facts(draft: Draft) -> list[str]:
    """A few words each on a draft's kind, score, evidence and defers."""
    facts = [
        kind_in_words(draft.kind),
        f"score {draft.score:.3g}" if draft.score else "",
        count(draft.events, "event") if draft.events else "",
        f"deferred {count(draft.defer_count, 'time')}" if draft.defer_count else "",
    ]
    return list(filter(None, facts))


def kind_in_words(kind: str) -> str:
    """What a draft or candidate of this kind becomes."""
    return _KINDS.get(kind, "skill")
