"""Counts each watched rule over this person's own log."""

from typing import NamedTuple

from thrice.mining.finding import sessions_in
from thrice.mining.watching import Sightings, sightings_of
from thrice.mining.work import Work
from thrice.model.watches import Watch
from thrice.review.rules.rule_lines import RuleFinder, rule_file
from thrice.text import count, join_words
from thrice.text.markdown import SPAN, parts_of
from thrice.text.patterns import PatternError, is_among
from thrice.text.shell import parse_commands
from thrice.upkeep.logged_work import logged_work
from thrice.upkeep.remembered import remembered
from thrice.upkeep.watches.verdicts import (
    OBSOLETE,
    TOO_EARLY,
    Tally,
    can_guard,
    unmatched_failures,
    verdict_on,
)
from thrice.upkeep.watches.watched import Watched, watched_rules
from thrice.workspace.files import read_optional
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace


class FollowUp(NamedTuple):
    name: str
    since: str
    verdict: str = TOO_EARLY
    note: str = ""  # why, where the counts do not say
    before: Tally = Tally(0, 0, 0)
    after: Tally = Tally(0, 0, 0)
    times: tuple[str, ...] = ()  # at which it happened
    can_guard: bool = False


def follow_ups(workspace: Workspace) -> list[FollowUp]:
    """One for each of `watched_rules`. The counts are kept until the log or a watch changes."""
    if not (rules := watched_rules(workspace)):
        return []

    def count_all() -> list[FollowUp]:
        work = logged_work(workspace) if any(rule.watch for rule in rules) else Work([])
        return [follow_up(rule, work) for rule in rules]

    counted = remembered(workspace, "watches", rules, count_all, list[FollowUp])
    finder = RuleFinder(workspace)
    return [
        found._replace(verdict=OBSOLETE, note=gone) if (gone := _gone(workspace, rule, finder)) else found
        for rule, found in zip(rules, counted, strict=True)
    ]


def follow_up(rule: Watched, work: Work) -> FollowUp:
    if not rule.watch:
        return FollowUp(rule.name, rule.since, note="It has no watch, so nothing is counted.")
    try:
        seen = sightings_for(rule.watch, rule.text, work)
    except PatternError as error:
        return FollowUp(rule.name, rule.since, note=f"Nothing is counted: a pattern of its watch {error}.")
    before, after = seen.between("", rule.since), seen.between(rule.since)
    if not all(event.project for event in work.events):
        after = after.in_this_project()  # elsewhere, the rule is not in force
    verdict = verdict_on(rule.watch, before, after)
    notes = {OBSOLETE: f"The command that it blames has since passed {count(len(after.fine), 'time')}."}
    if unmatched := sessions_in(unmatched_failures(before, after)):
        notes[TOO_EARLY] = f"In {count(unmatched, 'session')} since, it failed in a way that is not counted."
    return FollowUp(
        rule.name,
        rule.since,
        verdict,
        notes.get(verdict, ""),
        Tally.of(before),
        Tally.of(after),
        tuple(hit.event.ts for hit in before.hits + after.hits),
        can_guard(rule.watch, seen),
    )


def sightings_for(watch: Watch, text: str, work: Work) -> Sightings:
    """Running a command that the rule's text names is also a chance."""
    spans = (part.text for part in parts_of(text) if part.kind == SPAN and " " in part.text)
    keys = {work.reader.vocabulary.read(command).key for span in spans for command in parse_commands(span)}
    return sightings_of(watch, work, keys)


def _gone(workspace: Workspace, rule: Watched, finder: RuleFinder) -> str:
    """Says what the rule was about that the repository once had, and has no more."""
    if rule.state == "watch":
        path = rule.record.field("line_in")
        is_there = rule.text in " ".join(read_optional(workspace.shared(path)).split())
        return "" if is_there else f"{path} no longer has this line."
    if rule_file(rule.record) and not finder.copies_of(rule.record):
        return f"{rule_file(rule.record)} no longer has this rule."
    git, watch = Git(workspace.root), rule.watch
    for globs in filter(None, (watch.edit, watch.then.edit)):
        if not any(is_among(path, globs) for path in git.tracked()):
            deleted = git.attempt("log", "--format=", "--name-only", "-z", "--no-renames", "--diff-filter=D")[
                1
            ]
            if any(is_among(path.strip(), globs) for path in deleted.split("\0")):
                return f"No file is left of {join_words(globs)}."
    return ""
