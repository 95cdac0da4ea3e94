"""One real run of a finding: when, in which session, what the person had asked, and what was done."""

from datetime import datetime, timedelta
from typing import NamedTuple

from thrice.model.candidates import Candidate, Sample
from thrice.model.events import HANDOVER, PERSON, PROMPT, SKILL, Event, actor_of
from thrice.text import one_line
from thrice.times import stamp, to_stamp
from thrice.workspace.log.reading import log_for_reading
from thrice.workspace.paths import Workspace

_LOOK_BACK = timedelta(days=1)
_MAX_PROMPT = 300
_TOO_SHORT_TO_TELL = 20  # characters, as in "yes, go on"


class RealRun(NamedTuple):
    ts: str
    session: str
    prompt: str  # empty where none is known
    lines: list[str]
    plan: str = ""  # the title of the accepted plan that began the task, where no prompt did


def has_real_run(candidate: Candidate | None) -> bool:
    return bool(candidate and (candidate.sample_run or candidate.sample.prompt))


def real_run(workspace: Workspace, candidate: Candidate) -> RealRun:
    """Where the finding is not tied to a prompt, that is the person's last one before the run."""
    sample = candidate.sample
    run = RealRun(sample.ts, sample.session, sample.prompt, candidate.sample_run)
    if sample.prompt or not sample.session:
        return run
    said: list[str] = []
    for event in reversed(_session_before(workspace, sample)):
        if event.target == HANDOVER:
            run = run._replace(plan=one_line(str(event.payload.get("title", ""))))
            break
        if words := _typed(event):
            said.insert(0, words)
            if len(words) > _TOO_SHORT_TO_TELL or len(said) > 1:
                break
    return run._replace(prompt=" … ".join(said))


def _session_before(workspace: Workspace, sample: Sample) -> list[Event]:
    if not (ts := to_stamp(sample.ts)):
        return []
    with log_for_reading(workspace) as log:
        # No time sorts after "~", so events with no session stay out.
        events = log.read("~", stamp(datetime.fromisoformat(ts) - _LOOK_BACK))
    return [event for event in events if event.session == sample.session and event.ts <= ts]


def _typed(event: Event) -> str:
    if event.event == PROMPT:
        return one_line(str(event.payload.get("text", "")), _MAX_PROMPT)
    return f"/{event.target}" if event.event == SKILL and actor_of(event) == PERSON else ""
