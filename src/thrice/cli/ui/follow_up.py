"""After the queue: what the counts call for, and a teammate's guards."""

from contextlib import suppress

import msgspec

from thrice.cli.common import say
from thrice.cli.ui import prompts
from thrice.cli.ui.decisions import staying_in_the_queue
from thrice.cli.ui.outcomes import mention_missing_hooks, report
from thrice.cli.ui.reading import YES, ask_to_send, describe_sending, report_reading
from thrice.drafting.watches import in_words
from thrice.model.watches import Watch
from thrice.reading.run import Reading
from thrice.reading.state import Request
from thrice.reading.writers import available_writer
from thrice.review.checks.content import rule_text
from thrice.review.decisions.retire import retire_skill
from thrice.review.record.guards import approved_guards, note_answer
from thrice.text import count, one_line
from thrice.upkeep.guards.arming import arm_guards
from thrice.upkeep.watches.follow_up import FollowUp, follow_ups
from thrice.upkeep.watches.verdicts import OBSOLETE, STILL_HAPPENING
from thrice.upkeep.watches.watched import Watched, watched_rules
from thrice.workspace.files import write_atomic
from thrice.workspace.paths import Workspace

_OFFERED = "follow-ups-offered.json"  # for each rule and verdict, the sessions that had broken it by then
_MORE_SESSIONS = 3  # before a rewording is offered again


def offer_guards(workspace: Workspace) -> None:
    for guard in (guard.record for guard in approved_guards(workspace) if guard.answer is None):
        say(f"\nA teammate approved the guard {guard.name}. It acts once in a session, when:")
        say(f"  {in_words(Watch.from_metadata(guard.field))}\nYour agent is then told:\n  {rule_text(guard)}")
        agrees = prompts.confirm("Let it act for you too?", default=False)
        note_answer(workspace, guard, agrees=agrees)
        arm_guards(workspace)
        if agrees:
            mention_missing_hooks(workspace)


def offer_follow_ups(workspace: Workspace) -> bool:
    """Says whether there are new drafts."""
    offered: dict[str, int] = {}
    with suppress(FileNotFoundError, msgspec.MsgspecError):
        offered = msgspec.json.decode((workspace.state / _OFFERED).read_bytes(), type=dict[str, int])
    has_drafts = False
    for rule, found in zip(watched_rules(workspace), follow_ups(workspace), strict=True):
        key = f"{rule.name} {found.verdict}"
        if found.after.sessions < offered.get(key, -_MORE_SESSIONS) + _MORE_SESSIONS:
            continue
        with staying_in_the_queue():
            if found.verdict == OBSOLETE:
                _offer_retirement(workspace, rule, found)
            elif found.verdict == STILL_HAPPENING and not found.can_guard:
                has_drafts |= _offer_rewording(workspace, rule, found)
            else:
                continue
        offered[key] = found.after.sessions
        write_atomic(workspace.state / _OFFERED, msgspec.json.encode(offered))
    return has_drafts


def _offer_retirement(workspace: Workspace, rule: Watched, found: FollowUp) -> None:
    say(f"\n{rule.name} looks obsolete. {found.note}\n  {one_line(rule.text, 400)}")
    if rule.state == "update":
        say(f"It is a change to {rule.record.field('target')}. `thrice undo {rule.name}` takes it back.")
    elif prompts.confirm("Retire it?", default=False):
        report(workspace, retire_skill(workspace, rule.name, found.note))


def _offer_rewording(workspace: Workspace, rule: Watched, found: FollowUp) -> bool:
    sessions = f"{found.after.sessions} of {count(found.after.chances, 'session')}"
    say(f"\n{rule.name} is still happening: in {sessions} since.\n  {one_line(rule.text, 400)}")
    if (writer := available_writer()) is None:
        say("Reword it where it stands, or have /review-skill do so.")
        return False
    if not prompts.confirm(f"Have {writer.name} reword it?", default=False):
        return False
    reading = Reading(workspace, Request(about=f"An update that rewords `{rule.name}`: {rule.text}"))
    describe_sending(reading, writer)
    if ask_to_send(reading.prompts) != YES:
        return False
    taken = reading.send(writer)
    report_reading(workspace, taken)
    return bool(taken.drafts)
