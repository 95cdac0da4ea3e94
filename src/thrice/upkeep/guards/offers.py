"""The guards to draft: one for each rule that is still happening, and that a guard could stop."""

from thrice.drafting.evidence import cluster_id_of, member_of, new_candidate, runs_at
from thrice.mining.watching import Sightings, sightings_of
from thrice.model.candidates import GUARD, Candidate, Plan
from thrice.review.rules.rule_lines import RuleFinder
from thrice.text import count
from thrice.upkeep.logged_work import logged_work
from thrice.upkeep.watches.follow_up import FollowUp, follow_ups
from thrice.upkeep.watches.verdicts import STILL_HAPPENING
from thrice.upkeep.watches.watched import Watched, watched_rules
from thrice.workspace.decisions import read_decisions, rejection_expiry, standing
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import Settings
from thrice.workspace.skills import drafted_skills


def due_guards(workspace: Workspace, settings: Settings) -> list[Candidate]:
    """They are not stored: each is made from the counts as they stand."""
    ignored = {f.name: f for f in follow_ups(workspace) if f.verdict == STILL_HAPPENING and f.can_guard}
    if not ignored:
        return []
    latest = {decision.cluster_id: decision for decision in standing(read_decisions(workspace))}
    settled = {draft.field("cluster_id") for draft in drafted_skills(workspace)} | {
        key
        for key, made in latest.items()
        if made.action != "reopened" and (made.action != "rejected" or made.ts >= rejection_expiry(settings))
    }
    return [
        _guard(
            _as_worded_now(workspace, rule),
            ignored[rule.name],
            sightings_of(rule.watch, logged_work(workspace)),
        )
        for rule in watched_rules(workspace)
        if rule.name in ignored and cluster_id_of(GUARD, _signature(rule)) not in settled
    ]


def _as_worded_now(workspace: Workspace, rule: Watched) -> Watched:
    lines = RuleFinder(workspace).copies_of(rule.record) if rule.state == "rule" else []
    return rule._replace(text=lines[0].wording) if lines else rule


def _signature(rule: Watched) -> list[str]:
    return [f"{GUARD}: {rule.name}"]


def _guard(rule: Watched, counts: FollowUp, seen: Sightings) -> Candidate:
    events = [hit.event for hit in seen.hits]
    members = (member_of(event, "the watch fired") for event in events)
    guard = new_candidate(GUARD, f"guard-{rule.name}", _signature(rule), members, runs_at(events))
    guard.watch, guard.subject, guard.verb = rule.watch, rule.name, GUARD
    relapses = (
        f"{rule.name} was broken in {counts.after.sessions} of {count(counts.after.chances, 'session')}."
    )
    if rule.watch.edit:
        effect = "Reminds the agent of the rule once in a session, before it hands back."
        past = f"would have given {count(len(events), 'past reminder')}"
    else:
        effect = "Stops the command once in a session, and gives the agent the rule. The agent can insist."
        calls = count(len(seen.hits) + len(seen.others), "past call")
        past = f"would have stopped {calls}, of which {len(seen.fine)} {_were(len(seen.fine))} fine"
    guard.why = f"{relapses} This guard {past}."
    guard.plan = Plan(f"Guard for {rule.name}", effect, rule=rule.text)
    return guard


def _were(number: int) -> str:
    return "was" if number == 1 else "were"
