"""Drift and usage of every approved skill, worked out from the log only when an input has changed."""

from hashlib import sha256
from typing import NamedTuple

import msgspec

from thrice import __version__
from thrice.review.drafts import newest_provenance
from thrice.upkeep.drift import find_drift
from thrice.upkeep.followed_skills import Followed
from thrice.upkeep.logged_work import logged_work
from thrice.upkeep.missing_files import absences
from thrice.upkeep.usage import Usage, usage_of
from thrice.workspace.decisions import rejection_expiry
from thrice.workspace.log.events import open_log
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import Settings


class Checkup(NamedTuple):
    drifted: dict[str, str]  # why each skill that no longer matches the work needs an update, by name
    usage: list[Usage]


def check_skills(workspace: Workspace, settings: Settings, skills: list[Followed]) -> Checkup:
    """Checks all of `followed_skills` against the history. The result is kept in the log's index."""
    if not any(followed.approved_at for followed in skills):
        return Checkup({}, [])
    if not workspace.is_initialised:
        return _check(workspace, settings, skills)
    facts = [_facts_about(workspace, settings, followed) for followed in skills]
    with open_log(workspace) as log:
        inputs = sha256(repr([__version__, log.index.note("observed"), facts]).encode()).hexdigest()
        if log.index.note("checkup inputs") == inputs:
            return msgspec.json.decode(log.index.note("checkup"), type=Checkup)
    checkup = _check(workspace, settings, skills)
    with open_log(workspace) as log:
        log.index.set_note("checkup inputs", inputs)
        log.index.set_note("checkup", msgspec.json.encode(checkup).decode())
    return checkup


def _check(workspace: Workspace, settings: Settings, skills: list[Followed]) -> Checkup:
    work = logged_work(workspace)
    drifted = {
        drift.followed.skill.name: drift.why for drift in find_drift(workspace, settings, skills, work)
    }
    return Checkup(drifted, [usage_of(followed, work) for followed in skills])


def _facts_about(workspace: Workspace, settings: Settings, followed: Followed) -> list[object]:
    """All that a skill's drift and usage depend on, beside the log."""
    skill, expiry = followed.skill, rejection_expiry(settings)
    in_force = [decision.ts >= expiry for decision in followed.decisions]
    return [followed, in_force, newest_provenance(skill).facts, list(absences(workspace, skill.body))]
