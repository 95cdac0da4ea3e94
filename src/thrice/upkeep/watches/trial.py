"""What a draft's watch would have counted, for the person who decides it."""

from typing import NamedTuple

from thrice.drafting.evidence import examples_among
from thrice.drafting.watches import in_words
from thrice.mining.watching import sightings_of
from thrice.model.candidates import Example
from thrice.model.watches import Watch
from thrice.text import count
from thrice.text.patterns import PatternError
from thrice.upkeep.logged_work import logged_work
from thrice.upkeep.watches.verdicts import Tally
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import Skill


class Trial(NamedTuple):
    summary: str
    hits: list[Example]


def trial_of(workspace: Workspace, draft: Skill) -> Trial | None:
    """It is run afresh, as the person may have edited it, or a teammate written it."""
    if not (watch := Watch.from_metadata(draft.field)):
        return None
    try:
        seen = sightings_of(watch, logged_work(workspace))
    except PatternError as error:
        return Trial(f"It will count nothing: a pattern {error}.", [])
    tally = Tally.of(seen)
    counts = f"{count(tally.times, 'time')}, in {count(tally.sessions, 'session')}"
    return Trial(f"{in_words(watch)} So far: {counts}.", examples_among(seen.latest_hits))
