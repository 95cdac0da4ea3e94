"""Requests that the person keeps making in similar words, with the steps that followed."""

from collections import Counter

from thrice.mining.clustering import cluster_sets
from thrice.mining.detectors.routines import Occurrence, Routine, usual_order
from thrice.mining.sequences import MIN_SESSIONS
from thrice.mining.steps.episodes import Episode, is_assent, prompt_text
from thrice.mining.steps.roles import Role, check_of, role_of, weight_of
from thrice.mining.words import content_stems

_SAME_WORDING = 0.5
_MAX_REQUEST_CHARACTERS = 200
_REQUIRED_SHARE = 0.6


def find_requests(episodes: list[Episode], routines: list[Routine]) -> list[Routine]:
    turns = [turn for episode in episodes for turn in _turns(episode)]
    wordings = [frozenset(content_stems(prompt_text(turn.request))) for turn in turns if turn.request]
    taken = {symbol for routine in routines for symbol in routine.symbols if weight_of(symbol) >= 0.5}
    groups = cluster_sets(wordings, _SAME_WORDING) + _sharing_a_step_word(turns, wordings)
    requests = []
    for places in sorted((group for group in groups if wordings[group[0]]), key=len, reverse=True):
        occurrences = [turns[place] for place in places]
        symbols = _usual_steps(occurrences) if len(places) >= MIN_SESSIONS else []
        own = [symbol for symbol in symbols if symbol not in taken]
        telling = [symbol for symbol in own if weight_of(symbol) >= 0.5]
        if _is_worth_writing(own, symbols):
            done = [
                found for found in occurrences if all(found.of(symbol) for symbol in (telling or own)[:1])
            ]
            request = Routine(usual_order(symbols, done), set(), done, taken & set(symbols), is_request=True)
            if request.sessions >= MIN_SESSIONS:
                requests.append(request)
                taken.update(telling or own)
    return requests


def _turns(episode: Episode) -> list[Occurrence]:
    asked = [prompt for prompt in episode.prompts if not is_assent(prompt_text(prompt))]
    turns = []
    for place, prompt in enumerate(asked):
        end = asked[place + 1].ts if place + 1 < len(asked) else "~"
        if len(prompt_text(prompt)) <= _MAX_REQUEST_CHARACTERS:
            steps = [step for step in episode.steps if prompt.ts <= step.event.ts < end]
            if steps:
                turns.append(Occurrence(episode, steps, prompt))
    return turns


def _sharing_a_step_word(turns: list[Occurrence], wordings: list[frozenset[str]]) -> list[list[int]]:
    """However they are worded, requests are alike when they name the same step, and it follows."""
    naming: dict[str, list[int]] = {}
    for place, turn in enumerate(turns):
        for symbol in dict.fromkeys(step.symbol for step in turn.steps if step.role is Role.DOCUMENT):
            if not wordings[place].isdisjoint(
                content_stems(symbol.rpartition("/")[2].split()[-1].split(".")[0])
            ):
                naming.setdefault(symbol, []).append(place)
    return list(naming.values())


def _usual_steps(occurrences: list[Occurrence]) -> list[str]:
    counts = Counter(
        symbol for found in occurrences for symbol in dict.fromkeys(s.symbol for s in found.steps)
    )
    usual = [symbol for symbol, count in counts.items() if count >= _REQUIRED_SHARE * len(occurrences)]
    return [symbol for symbol in usual if role_of(symbol) is not Role.EDIT and symbol != "git add"]


def _is_worth_writing(own: list[str], symbols: list[str]) -> bool:
    """Asking for a commit, a push or the tests teaches an agent nothing."""
    if any(role_of(symbol) is Role.SPECIFIC and not check_of(symbol) for symbol in own):
        return True
    if any(role_of(symbol) is Role.DOCUMENT for symbol in own):
        return len(symbols) > 1
    return sum(map(weight_of, own)) >= 0.75 and len(own) > 1
