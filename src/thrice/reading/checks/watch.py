"""Tries a draft's watch on the whole history. One that fails is dropped, and its draft stays."""

from collections.abc import Iterator

from thrice.mining.finding import sessions_in
from thrice.mining.steps.retries import ADD, DROP
from thrice.mining.thresholds import MIN_STRIKES, USUAL_SHARE
from thrice.mining.watching import Calls, Sighting, Sightings, sightings_of
from thrice.mining.work import Work
from thrice.model.candidates import WATCH
from thrice.model.events import FAILED, OK
from thrice.model.watches import Watch
from thrice.reading.checks.claims import code_in
from thrice.reading.checks.evidence import Cited
from thrice.text import count, join_words, one_line
from thrice.text.inert import code
from thrice.text.patterns import MAX_PATTERN, Pattern, PatternError

_MOST_GLOBS = 20
_UNCITED_PROMPTS = 3  # for each one that it cites: the model may have passed over a few
_NO_ONE_SAYS = "zq"


def watch_problems(cited: Cited, work: Work) -> list[str]:
    watch = cited.written.watch
    if watch == Watch():
        return ["It needs a `watch`."] * (cited.written.kind == WATCH)
    if problems := [*_form_problems(watch)]:
        return problems
    try:
        seen = sightings_of(watch, work)
        return [*_misses(cited, seen)] or [*_false_alarms(cited, seen, work)]
    except PatternError as error:
        return [f"A pattern {error}."]


def _form_problems(watch: Watch) -> Iterator[str]:
    if sum(map(bool, (watch.command, watch.edit, watch.prompt))) != 1:
        yield "A watch has just one of `command` (a pattern), `prompt` (a pattern) and `edit` (a list)."
    globs = [*watch.edit, *watch.then.edit]
    if len(globs) > _MOST_GLOBS or any(len(g) > MAX_PATTERN or ", " in g or "---" in g for g in globs):
        yield "It has too many globs, or one that cannot be stored."
    for name, source in watch.patterns.items():
        try:
            if Pattern(source).finds(_NO_ONE_SAYS) and name != "unless":
                yield f"`{name}` matches anything."
        except PatternError as error:
            yield f"`{name}` {error}."


def _misses(cited: Cited, seen: Sightings) -> Iterator[str]:
    if cited.written.kind == WATCH:
        yield from ["It never fires in this history."] * (not seen.hits)
        return
    telling = [event for entry in (*cited.turns, *cited.errors) for event in entry.events] or cited.events
    sessions, ids = {event.session for event in telling}, _said_in(cited)
    fired = (hit.event for hit in seen.hits)
    hits = [e for e in fired if (e.id in ids if cited.written.watch.prompt else e.session in sessions)]
    if sessions_in(hits) < min(MIN_STRIKES, len(sessions)):
        matched = f" It matches {count(len(seen.others), 'call')} without that error." * bool(seen.others)
        yield f"It fires in {sessions_in(hits)} of the {count(len(sessions), 'session')} cited.{matched}"


def _false_alarms(cited: Cited, seen: Sightings, work: Work) -> Iterator[str]:
    watch = cited.written.watch
    if watch.prompt:
        ids = _said_in(cited)
        others = [hit for hit in seen.hits if hit.event.id not in ids]
        if len(others) > _UNCITED_PROMPTS * (len(seen.hits) - len(others)):
            yield f"It fires on {count(len(others), 'prompt')} that the draft does not cite: {_some(others)}."
    elif watch.command:
        is_about_errors = watch.error or (cited.errors and not cited.turns)
        passed = [hit for hit in seen.hits if hit.event.payload.get("outcome") == OK and is_about_errors]
        if len(passed) > (1 - USUAL_SHARE) * len(seen.hits):
            yield f"It fires on {count(len(passed), 'call')} that passed: {_some(passed)}."
        elif not watch.error and (allowed := _without_the_forbidden_flag(cited, seen)):
            yield f"It fires on {count(len(allowed), 'call')} without the named flag: {_some(allowed)}."
        elif fixes := _fixes_matched(cited, seen, work):
            yield f"It also matches the form that worked: {_some(fixes)}. Excuse that with `unless`."


def _without_the_forbidden_flag(cited: Cited, seen: Sightings) -> list[Sighting]:
    """Where the draft forbids a flag, the hits that fire for the command alone."""
    written, pattern = cited.written, Pattern(cited.written.watch.command)
    spans = code_in(f"{written.gist} {written.new}")
    forms = [span.split() for span in spans if pattern.finds(span) or span.startswith("-")]
    used = {word for hit in seen.hits for word in hit.text.split()}
    flags = [{word for word in form if word.startswith("-")} for form in forms]
    if not all(flags) or not (forbidden := used & set().union(*flags)):
        return []
    return [
        hit
        for hit in seen.hits
        if forbidden.isdisjoint(words := hit.text.split())
        and pattern.finds(" ".join(word for word in words if not word.startswith("-")))
    ]


def _fixes_matched(cited: Cited, seen: Sightings, work: Work) -> list[Sighting]:
    """The retries that it cannot tell from the failures, where other words were the fix."""
    watch, hits = cited.written.watch, {hit.event.id for hit in seen.hits}
    failures = [
        failure for entry in cited.errors for failure in entry.failures if failure.step.event.id in hits
    ]
    reworded = [f for f in failures if not f.edits and any(d.kind in (ADD, DROP) for d in f.differences)]
    retries = [failure.retry for failure in reworded if failure.retry and failure.retry.outcome != FAILED]
    calls = Calls(work, watch.command, watch.unless)
    fired = [step for step in retries if not all(is_excused for _, is_excused in calls.matching(step.event))]
    return [Sighting(step.event, step.text) for step in fired] if len(fired) > len(failures) / 2 else []


def _said_in(cited: Cited) -> set[str]:
    """A turn holds the person's answers as well as their prompt."""
    return {event.id for entry in cited.turns for event in entry.turn.events}


def _some(sightings: list[Sighting]) -> str:
    return join_words(
        [code(one_line(text, 100)) for text in dict.fromkeys(one.text for one in sightings)][:3]
    )
