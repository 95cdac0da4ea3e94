"""Whether skills are used, missed or forgotten."""

from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from thrice.mining.skill_runs import end_of, failed_steps, runs_of, start_of, was_loaded
from thrice.mining.steps.episodes import Occurrence
from thrice.mining.steps.roles import Role, check_of, role_of
from thrice.mining.steps.turns import prompt_text
from thrice.mining.thresholds import MIN_SESSIONS
from thrice.mining.work import Work
from thrice.model.events import FAILED, SKILL
from thrice.text import one_line
from thrice.text.markdown import BLOCK, SPAN, parts_of
from thrice.text.shell import parse_commands
from thrice.text.words import content_stems
from thrice.times import stamp
from thrice.upkeep.followed_skills import Followed

ENOUGH_RUNS = 5  # on each side of approval, before failures are compared
_CLEAR_DIFFERENCE = 0.5  # failed steps per run
_LONGEST_TRIGGER = 100


class Failures(NamedTuple):
    runs: int
    failed_steps: int


class Usage(NamedTuple):
    name: str
    approved_at: str  # "" for a skill that thrice did not approve
    has_routine: bool
    loads: list[str]  # times
    missed: list[str]  # times at which its routine was done without it, since approval
    before: Failures
    after: Failures
    suggested_triggers: list[str]
    last_watched: str  # the time of the newest logged work
    missed_sessions: int = 0

    def is_unused(self, now: datetime, days: int) -> bool:
        """Whether work went on for `days` without it. In a fresh clone, silence says nothing."""
        horizon = stamp(now - timedelta(days=days))
        last_seen = max([self.approved_at, *self.loads, *self.missed])
        return bool(self.approved_at) and last_seen < horizon <= self.last_watched

    @property
    def is_often_missed(self) -> bool:
        return self.missed_sessions >= MIN_SESSIONS and len(self.missed) >= len(self.loads)

    @property
    def verdict(self) -> str:
        if min(self.before.runs, self.after.runs) < ENOUGH_RUNS:
            return "too few runs to compare"
        change = self.after.failed_steps / self.after.runs - self.before.failed_steps / self.before.runs
        if abs(change) < _CLEAR_DIFFERENCE:
            return "no clear change"
        return "more failures since" if change > 0 else "fewer failures since"


def usage_of(followed: Followed, work: Work) -> Usage:
    """Counts a skill's loads, the runs of its routine without it, and failures before and after approval."""
    approved_at, signature = followed.approved_at, followed.signature
    if not approved_at:
        signature = signature or _steps_written_in(followed.skill.body, work)
    loads = [
        event.ts
        for event in work.events
        if event.event == SKILL
        and event.target.rpartition(":")[2] in followed.names
        and event.payload.get("outcome") != FAILED
    ]
    runs = [run for run in runs_of(signature, work.episodes) if end_of(run) >= followed.since]
    after = [run for run in runs if start_of(run) >= approved_at]
    before = [run for run in runs if start_of(run) < approved_at]
    missed = [run for run in after if not was_loaded(run, followed.names)]
    return Usage(
        followed.skill.name,
        approved_at,
        bool(signature),
        loads,
        [end_of(run) for run in missed],
        Failures(len(before), sum(failed_steps(run, signature) for run in before)),
        Failures(len(after), sum(failed_steps(run, signature) for run in after)),
        _unlisted_triggers(followed, missed),
        work.events[-1].ts if work.events else "",
        len({run.episode.session for run in missed}),
    )


def _steps_written_in(body: str, work: Work) -> list[str]:
    """The commands that set a hand-written skill apart. One alone may be run for any reason."""
    code = [
        part.text for part in parts_of(body) if part.kind == BLOCK or (part.kind == SPAN and " " in part.text)
    ]
    keys = {work.reader.vocabulary.read(command).key for text in code for command in parse_commands(text)}
    own = [key for key in keys & work.reader.symbols.keys() if role_of(key) is Role.SPECIFIC]
    return sorted(own) if len(own) > 1 and not all(map(check_of, own)) else []


def _unlisted_triggers(followed: Followed, missed: list[Occurrence]) -> list[str]:
    """Requests that were typed more than once when the skill was missed, and that its description lacks."""
    prompts = {prompt.id: prompt for run in missed if (prompt := run.episode.prompt_before(run.steps[0]))}
    typed = Counter(one_line(prompt_text(prompt).lower(), _LONGEST_TRIGGER) for prompt in prompts.values())
    described = set(content_stems(followed.skill.field("description")))
    return [
        text for text, times in typed.most_common(3) if times > 1 and set(content_stems(text)) - described
    ]
