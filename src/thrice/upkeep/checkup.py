"""Drift and usage of every approved skill, worked out from the log only when an input has changed."""

from typing import NamedTuple

from thrice.mishaps import surviving
from thrice.project.removals import absences
from thrice.review.queue.drafts import newest_provenance
from thrice.upkeep.drift import find_drift
from thrice.upkeep.followed_skills import Followed
from thrice.upkeep.logged_work import logged_work
from thrice.upkeep.remembered import remembered
from thrice.upkeep.usage import Usage, usage_of
from thrice.workspace.decisions import rejection_expiry
from thrice.workspace.mishaps import recording_mishaps
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import Settings


class Checkup(NamedTuple):
    drifted: dict[str, str]  # why each skill that no longer matches the work needs an update, by name
    usage: list[Usage]


def check_skills(workspace: Workspace, settings: Settings, skills: list[Followed]) -> Checkup:
    """Checks all of `followed_skills` against the history. The result is kept in the log's index."""
    if not any(followed.approved_at for followed in skills):
        return Checkup({}, [])
    facts = [_facts_about(workspace, settings, followed) for followed in skills]
    return remembered(workspace, "checkup", facts, lambda: _check(workspace, settings, skills), Checkup)


def _check(workspace: Workspace, settings: Settings, skills: list[Followed]) -> Checkup:
    work = logged_work(workspace)
    checkup = Checkup({}, [])
    with recording_mishaps(workspace, "checkup"):
        for followed in (followed for followed in skills if followed.approved_at):
            with surviving("the check of one approved skill"):
                checkup.usage.append(usage_of(followed, work))
                for drift in find_drift(workspace, settings, [followed], work):
                    checkup.drifted[followed.skill.name] = drift.why
    return checkup


def _facts_about(workspace: Workspace, settings: Settings, followed: Followed) -> list[object]:
    """All that a skill's drift and usage depend on, beside the log."""
    skill, expiry = followed.skill, rejection_expiry(settings)
    in_force = [decision.ts >= expiry for decision in followed.decisions]
    return [followed, in_force, newest_provenance(skill).facts, list(absences(workspace, skill.body))]
