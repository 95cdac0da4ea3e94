"""Makes an ordinary candidate of a draft that passed: the model's words, with thrice's counts."""

from collections.abc import Iterator

from thrice.drafting.evidence import (
    MAX_NAME,
    cluster_id_of,
    entities_of,
    examples_among,
    excerpt,
    member_of,
    members_of,
    new_candidate,
    runs_at,
)
from thrice.drafting.traps import failure_line
from thrice.mining.finding import sessions_in
from thrice.mining.watching import sightings_of
from thrice.model.candidates import UPDATE, WATCH, Candidate, Example, Facts, Plan, Run
from thrice.model.events import Event
from thrice.reading.checks.claims import language_of
from thrice.reading.checks.evidence import Cited
from thrice.reading.checks.records import Records
from thrice.reading.checks.sources import lines_of
from thrice.reading.history import History
from thrice.reading.reply import Written
from thrice.text import count, join_words, one_line, slug
from thrice.text.inert import code, quoted
from thrice.text.words import content_stems, jaccard
from thrice.times import local_day, stamp
from thrice.upkeep.watches.verdicts import Tally
from thrice.upkeep.watches.watched import passage_written_at
from thrice.workspace import clock

_MOST_SOURCES = 3


def id_of(cited: Cited) -> str:
    """A rule's name may be used again for other words."""
    return cluster_id_of(cited.written.kind, [*cited.signature, cited.written.gist])


def candidate_from(whole: Cited, records: Records, written_by: str) -> Candidate:
    written, cited = whole.written, whole.narrowed(records.runs_of)
    steps = [step for entry in cited.entries for step in entry.steps]
    # PROVENANCE.md is committed, and a prompt may hold an aside that was never meant for that.
    members = [member_of(event, "a turn of the session") for entry in cited.turns for event in entry.events]
    latest = {event.session or event.id: event for event in sorted(cited.events, key=lambda event: event.ts)}
    runs = runs_at(latest.values())
    candidate = new_candidate(written.kind, written.name, whole.signature, members + members_of(steps), runs)
    candidate.cluster_id, candidate.written_by, candidate.merged = id_of(whole), written_by, cited.trap_ids
    candidate.plan, candidate.steps = plan_from(written), written.commands
    candidate.verb, candidate.entities = written.kind, entities_of(steps)
    candidate.why, candidate.examples = _why(cited), examples_among(_seen(cited))
    candidate.projects = sorted({event.project for event in cited.events} - {""})
    if written.kind == UPDATE:
        candidate.subject, candidate.facts = (
            written.path,
            Facts(fields={"old": written.old, "new": written.new}),
        )
    return candidate


def watch_candidate(cited: Cited, history: History, written_by: str) -> Candidate:
    """For a line that a person wrote. Its evidence is where the watch fired."""
    written = cited.written
    since = passage_written_at(history.workspace, written.path, written.gist)
    seen = sightings_of(written.watch, history.work)
    events, after = [hit.event for hit in seen.hits], Tally.of(seen.between(since))
    members = (member_of(event, "the watch fired") for event in events)
    candidate = new_candidate(WATCH, written.name, cited.signature, members, runs_at(events))
    candidate.cluster_id, candidate.written_by, candidate.verb = id_of(cited), written_by, WATCH
    candidate.plan, candidate.watch, candidate.subject = written.plan(), written.watch, written.path
    candidate.facts, candidate.examples = Facts(fields={"written": since}), examples_among(seen.latest_hits)
    candidate.why = (
        f"{written.path} has said so since {local_day(since)}. It was broken {count(after.times, 'time')}"
        f" since, in {after.sessions} of {count(after.chances, 'session')}."
    )
    return candidate


def contradiction_candidate(cited: Cited, history: History, written_by: str) -> Candidate:
    """For an update whose evidence is the repository's own lines, and no event."""
    written, now = cited.written, stamp(clock.now())
    quoted_lines = (
        (source, (lines_of(history.workspace, source.path) or [])[source.first - 1 : source.last])
        for source in cited.sources[:_MOST_SOURCES]
    )
    return Candidate(
        cluster_id=id_of(cited),
        kind=UPDATE,
        suggested_skill_name=slug(written.name, MAX_NAME),
        written_by=written_by,
        why=f"The agent found it contradicted by {join_words([code(str(one)) for one in cited.sources])}.",
        first_seen=now,
        last_seen=now,
        subject=written.path,
        signature=cited.signature,
        entities={"paths": sorted({source.path for source in cited.sources})},
        facts=Facts(fields={"old": written.old, "new": written.new}),
        plan=written.plan(),
        runs=[Run(now)],
        examples=[
            Example(now, history.redact(f"{at} {one_line(' '.join(text))}")) for at, text in quoted_lines
        ],
    )


def plan_from(written: Written) -> Plan:
    plan = written.plan()
    for step in plan.steps:
        step.language = language_of(step.command)
    return plan


def _why(cited: Cited) -> str:
    typed = [event for entry in cited.turns if entry.is_typed for event in entry.events]
    failed = list({f.step.event.id: f.step.event for entry in cited.errors for f in entry.failures}.values())
    counts = [
        f"{what} {count(len(events), 'time')} in {count(sessions_in(events), 'session')}"
        for what, events in (("you brought it up", typed), ("it failed", failed))
        if events
    ]
    for what, entries in (("its commands ran", cited.commands), ("its files changed", cited.files)):
        if entries and len(counts) < 2:
            counts.append(
                f"{what} in {count(sessions_in(e for one in entries for e in one.events), 'session')}"
            )
    sentence = join_words(counts) or f"seen in {count(sessions_in(cited.events), 'session')}"
    return f"{sentence[0].upper()}{sentence[1:]}."


def _seen(cited: Cited) -> Iterator[tuple[Event, str]]:
    """First the prompts that are worded most like its description, and then the short ones."""
    written = cited.written
    about = set(content_stems(" ".join([written.name, written.description, *written.triggers])))
    prompts = sorted(
        (entry for entry in cited.turns if entry.turn.text),
        key=lambda one: (-jaccard(about, set(content_stems(one.turn.text))), len(one.turn.text)),
    )
    quotes = [(entry.events[0], quoted(entry.turn.text)) for entry in prompts]
    failures = [(f.step.event, failure_line(f)) for entry in cited.errors for f in reversed(entry.failures)]
    yield from quotes + failures if len(quotes) >= len(failures) / 2 else failures + quotes
    yield from ((step.event, excerpt(step)) for entry in cited.entries for step in reversed(entry.steps))
