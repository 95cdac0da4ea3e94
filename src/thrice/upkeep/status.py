"""The one-screen answer: what needs the person, and what to run next."""

import re
from collections import Counter
from typing import NamedTuple

from thrice.agents.links import link_problems
from thrice.model.candidates import SURFACED, Candidate
from thrice.model.events import event_id
from thrice.review.checks.validation import validate_workspace
from thrice.review.decisions.unfinished import RECOVER_COMMAND, unfinished_decisions
from thrice.review.queue.drafts import UPDATE, Draft, pending_drafts
from thrice.review.record.guards import Guard, approved_guards
from thrice.setup.install import GUARDS_NEED_HOOKS, has_hooks_for_guards
from thrice.text import count
from thrice.upkeep.audit.summary import latest_findings
from thrice.upkeep.checkup import check_skills
from thrice.upkeep.followed_skills import Followed, followed_skills
from thrice.upkeep.watches.follow_up import follow_ups
from thrice.upkeep.watches.verdicts import OBSOLETE, STILL_HAPPENING
from thrice.workspace import clock
from thrice.workspace.files import read_optional
from thrice.workspace.paths import LOCAL_NOTES, NOTES, Workspace
from thrice.workspace.settings import load_settings

AUDIT_COMMAND = "thrice audit"


class Attention(NamedTuple):
    skill: str
    problem: str
    command: str


class Status(NamedTuple):
    drafts: list[Draft]  # those deferred too often first
    candidates: list[Candidate]
    first_strikes: int
    skills: int
    attention: list[Attention]
    verdicts: dict[str, int]  # how many approved rules have each
    has_rules_to_see: bool  # one is obsolete, or is still happening with no guard

    @property
    def next_command(self) -> str:
        if any(item.command == RECOVER_COMMAND for item in self.attention):
            return RECOVER_COMMAND
        if self.drafts or any(candidate.state == SURFACED for candidate in self.candidates):
            return "thrice review"
        if self.attention:
            return self.attention[0].command
        return "thrice usage" if self.has_rules_to_see else ""


def status_of(workspace: Workspace, candidates: list[Candidate]) -> Status:
    """Gathers the drafts, candidates and skills that need the person."""
    drafts = sorted(pending_drafts(workspace), key=lambda draft: not draft.is_overdue)
    skills = followed_skills(workspace)
    being_updated = {draft.name for draft in drafts if draft.kind == UPDATE}
    attention = _invalid_skills(workspace) + _skills_needing_attention(workspace, skills, being_updated)
    if unfinished := unfinished_decisions(workspace):
        attention = [Attention("", decision, RECOVER_COMMAND) for decision in unfinished] + attention
    else:
        attention += [Attention("", problem, "thrice doctor") for problem in link_problems(workspace)[:1]]
    if findings := latest_findings(workspace, ask_git=False):
        files = count(len({finding.path for finding in findings}), "file")
        problem = f"{count(len(findings), 'finding')} in {files} of instructions and skills."
        attention.append(Attention("", problem, AUDIT_COMMAND))
    guards, followed_up = approved_guards(workspace), follow_ups(workspace)
    attention += _guards_needing_attention(workspace, guards)
    guarded = {guard.rule.name for guard in guards if guard.answer}
    has_rules_to_see = any(
        one.verdict == OBSOLETE or (one.verdict == STILL_HAPPENING and one.name not in guarded)
        for one in followed_up
    )
    verdicts = Counter(found.verdict for found in followed_up)
    seen_once = _seen_once(workspace, candidates)
    return Status(drafts, candidates, seen_once, len(skills), attention, verdicts, has_rules_to_see)


def _seen_once(workspace: Workspace, candidates: list[Candidate]) -> int:
    """The noted errors, less those that have struck again and made a rule."""
    notes = "".join(read_optional(workspace.private(name)) for name in (NOTES, LOCAL_NOTES))
    signatures = (signature for found in candidates for signature in (found.signature, *found.aliases))
    again = {event_id(*signature)[:12] for signature in signatures}
    return sum(mark not in again for mark in re.findall(r" trap=(\w+)", notes))


def _guards_needing_attention(workspace: Workspace, guards: list[Guard]) -> list[Attention]:
    asked = "A teammate's guard awaits your answer."
    attention = [Attention(one.record.name, asked, "thrice review") for one in guards if one.answer is None]
    if any(one.answer for one in guards) and not has_hooks_for_guards(workspace):
        attention.append(Attention("", GUARDS_NEED_HOOKS, "thrice install"))
    return attention


def _invalid_skills(workspace: Workspace) -> list[Attention]:
    errors = validate_workspace(workspace).errors
    more = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
    return [
        Attention("", f"Fails validation{more}: {error.message}", "thrice validate") for error in errors[:1]
    ]


def _skills_needing_attention(
    workspace: Workspace, skills: list[Followed], being_updated: set[str]
) -> list[Attention]:
    settings = load_settings(workspace)
    checkup = check_skills(workspace, settings, skills)
    attention = [
        Attention(name, why, "thrice review")
        for name, why in checkup.drifted.items()
        if name not in being_updated
    ]
    for usage in checkup.usage:
        if usage.is_unused(clock.now(), settings.unused_days):
            problem = f"Not used in {settings.unused_days} days."
            attention.append(Attention(usage.name, problem, f"thrice retire {usage.name}"))
        elif usage.is_often_missed:
            problem = f"Its steps were run {len(usage.missed)} times without it."
            attention.append(Attention(usage.name, problem, f"thrice usage {usage.name}"))
    return attention
