"""The approved rules, and whatever else was approved with a watch."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from thrice.model.watches import Watch
from thrice.review.checks.content import rule_text
from thrice.review.record.approved_items import Kept, approvals_of, everything_kept
from thrice.times import stamp
from thrice.workspace import clock
from thrice.workspace.decisions import read_decisions
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import Skill

_ADDED = "    +"  # starts such a line in the record of an update


class Watched(NamedTuple):
    record: Skill
    state: str  # "rule", "skill", "update", or "watch" for a line that a person wrote
    text: str  # what agents are told
    since: str  # from when it counts

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def watch(self) -> Watch:
        return Watch.from_metadata(self.record.field)


def watched_rules(workspace: Workspace) -> list[Watched]:
    decisions, found = read_decisions(workspace), []
    for kept in everything_kept(workspace):
        is_watched = kept.state not in ("retired", "guard") and Watch.from_metadata(kept.skill.field)
        if (is_watched or kept.state == "rule") and (approvals := approvals_of(kept, decisions)):
            since = kept.skill.field("line_written") or approvals[0].ts
            found.append(Watched(kept.skill, kept.state, _text_of(kept), since))
    return found


def passage_written_at(workspace: Workspace, path: str, passage: str) -> str:
    """When git says that the last of its lines was written. One that is not committed was written now."""
    blame = Git(workspace.root).attempt("blame", "--line-porcelain", "-w", "--", path)[1]
    lines = re.findall(r"(?ms)^author-time (\d+)$.*?^\t(.*?)$", blame)
    words = [(word, int(time)) for time, line in lines for word in line.split()]
    text = " ".join(word for word, _ in words)
    if passage not in text:
        return stamp(clock.now())
    first = text.count(" ", 0, text.index(passage))
    return stamp(datetime.fromtimestamp(max(t for _, t in words[first:][: len(passage.split())]), UTC))


def _text_of(kept: Kept) -> str:
    skill = kept.skill
    lines = [line for line in skill.body.split("\n") if line.startswith(_ADDED) and line[4:8] != "+++ "]
    added = " ".join(line.removeprefix(_ADDED) for line in lines if kept.state == "update")
    return rule_text(skill) or added.strip() or f"Follow the skill {skill.name}. {skill.field('description')}"
