"""One command may be two steps of a routine, such as a deploy to staging and then one to production."""

from collections import Counter, defaultdict

from thrice.mining.steps.episodes import Episode
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import STAGE_MARK, Role
from thrice.mining.thresholds import MIN_SESSIONS
from thrice.model.events import OK

_USUAL_SHARE = 0.75
_MAX_STAGES = 3


def tell_stages_apart(episodes: list[Episode]) -> None:
    """Gives steps their own symbols where episodes keep holding the same few forms, in the same order."""
    uses: dict[str, dict[Episode, list[Step]]] = defaultdict(lambda: defaultdict(list))
    for episode in episodes:
        for step in episode.steps:
            if step.command and step.role in (Role.SPECIFIC, Role.COMMON):
                uses[step.key][episode].append(step)
    for key, found in uses.items():
        if sum(len(steps) > 1 for steps in found.values()) < _USUAL_SHARE * len(found):
            continue
        marks = _marks(found)
        for step in (step for steps in found.values() for step in steps) if marks else ():
            if mark := next((mark for mark in marks if mark in _words(step)), None):
                step.symbol = f"{key}{STAGE_MARK}{mark}"


def _marks(uses: dict[Episode, list[Step]]) -> list[str]:
    """For each stage, a word that only it has."""
    places: Counter[tuple[int, str]] = Counter()
    sessions = set()
    for episode, steps in uses.items():
        forms = list(dict.fromkeys(_words(step) for step in steps if step.outcome == OK))
        if 1 < len(forms) <= _MAX_STAGES:
            sessions.add(episode.session)
            counts = Counter(word for form in forms for word in form)
            places.update(
                (place, word) for place, form in enumerate(forms) for word in form if counts[word] == 1
            )
    usual = sorted(mark for mark, count in places.items() if count >= _USUAL_SHARE * len(uses))
    return list(dict(usual).values()) if len(sessions) >= MIN_SESSIONS else []


def _words(step: Step) -> frozenset[str]:
    words = [*step.command.environment, *step.command.words] if step.command else []
    return frozenset(word for word in (step.path, *words) if word and len(word) < 60 and " " not in word)
