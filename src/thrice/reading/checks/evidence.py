"""What a draft cites, and whether that is enough and new."""

import posixpath
from collections.abc import Callable, Iterator
from typing import NamedTuple

from thrice.drafting.evidence import cluster_id_of, member_of
from thrice.mining.finding import sessions_in
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import is_own
from thrice.mining.steps.vocabulary import Vocabulary
from thrice.mining.thresholds import MIN_SESSIONS, MIN_STRIKES
from thrice.model.candidates import RULE, UPDATE, WRITTEN_SKILL
from thrice.model.events import Event
from thrice.model.signatures import hash_steps, is_same_routine
from thrice.reading.checks.claims import code_in, commands_in
from thrice.reading.checks.sources import Source, source_in
from thrice.reading.digest.commands import CommandEntry
from thrice.reading.digest.entries import Entry
from thrice.reading.digest.errors import ErrorEntry
from thrice.reading.digest.files import FileEntry
from thrice.reading.digest.turns import TurnEntry
from thrice.reading.reply import Written
from thrice.reading.settled import PENDING, Settled, marks_of
from thrice.review.queue.ideas import Idea
from thrice.text import count, join_words, one_line, slug
from thrice.text.shell import Command


class Cited(NamedTuple):
    """A draft, with the entries that count for it."""

    written: Written
    keys: list[str]  # of the commands that it names
    turns: list[TurnEntry]
    errors: list[ErrorEntry]
    commands: list[CommandEntry]
    files: list[FileEntry]
    sources: list[Source]
    unknown: list[str]

    @classmethod
    def by(cls, written: Written, entries: dict[str, Entry], vocabulary: Vocabulary) -> "Cited":
        """A command or file that the draft does not name says nothing for it, and would swell its counts."""
        keys = list(dict.fromkeys(vocabulary.read(command).key for command in _commands_named(written)))
        found, text = [entries[key] for key in written.evidence if key in entries], written.text
        return cls(
            written,
            keys,
            [one for one in found if isinstance(one, TurnEntry)],
            [one for one in found if isinstance(one, ErrorEntry)],
            [one for one in found if isinstance(one, CommandEntry) and _names_command(one.key, keys, text)],
            [one for one in found if isinstance(one, FileEntry) and _names_file(one.path, text)],
            [source for key in written.evidence if (source := source_in(key))],
            [key for key in written.evidence if key not in entries and not source_in(key)],
        )

    def narrowed(self, runs_of: Callable[[Command], list[Step]]) -> "Cited":
        """With only the runs that have the draft's own arguments, if those alone show that it recurs."""
        runs = {step for command in _commands_named(self.written) for step in runs_of(command)}
        entries = (one.only([step for step in one.uses if step in runs]) for one in self.commands)
        narrow = self._replace(commands=[one for one in entries if one.events])
        is_enough = sessions_in(event for one in narrow.commands for event in one.events) >= MIN_SESSIONS
        return narrow if is_enough else self

    @property
    def entries(self) -> list[Entry]:
        return [*self.turns, *self.errors, *self.commands, *self.files]

    @property
    def events(self) -> list[Event]:
        return [event for entry in self.entries for event in entry.events]

    @property
    def signature(self) -> list[str]:
        """A skill is known by its own commands, as a routine is, so that its use can be followed."""
        run = {one.key for one in self.commands} | {step.key for one in self.turns for step in one.turn.steps}
        own = sorted(key for key in self.keys if key in run and is_own(key))
        if self.written.kind == WRITTEN_SKILL and len(own) > 1:
            return own
        return [f"{self.written.kind}: {slug(self.written.name)}"]

    @property
    def trap_signatures(self) -> list[list[str]]:
        """Of the traps that it is about. A skill only mentions its errors in passing."""
        is_about_errors = self.written.kind != WRITTEN_SKILL and len(self.turns) < MIN_SESSIONS
        traps = [error.trap for error in self.errors if error.trap and is_about_errors]
        return [trap.signature for trap in traps]

    @property
    def trap_ids(self) -> list[str]:
        return [cluster_id_of(RULE, signature) for signature in self.trap_signatures]

    @property
    def idea(self) -> Idea:
        """Any draft may cite a command or a file, so those tell it apart only where it cites nothing else."""
        telling = [event for entry in (*self.turns, *self.errors) for event in entry.events] or self.events
        return Idea.of(self.written.gist, (member_of(event, "-").event_hash for event in telling))


def citation_problems(cited: Cited, *, was_asked_for: bool) -> Iterator[str]:
    if cited.unknown:
        unknown = [one_line(key, 20) for key in cited.unknown[:10]]
        yield f"The digest has no entry {join_words(unknown, 'or')}."
        return
    sessions = sessions_in(cited.events)
    has_error = sessions_in(event for error in cited.errors for event in error.events) >= MIN_STRIKES
    needed = 1 if was_asked_for else MIN_STRIKES if has_error else MIN_SESSIONS
    if sessions < needed and not cited.sources:
        unnamed = [key for key in cited.written.evidence if all(key != entry.id for entry in cited.entries)]
        yield f"It rests on {count(sessions, 'session')}, and needs {needed}." + (
            f" {join_words(unnamed)} did not count, as it does not name that command or file." * bool(unnamed)
        )


def repeat_problems(cited: Cited, settled: list[Settled]) -> Iterator[str]:
    """An idea that was turned down may not come back, and one that was taken needs no second draft."""
    written, idea, signature = cited.written, cited.idea, hash_steps(cited.signature)
    paths = [one.path for one in cited.files] + [
        s.path for one in cited.turns for s in one.turn.steps if s.is_edit
    ]
    named = sorted({path for path in paths if posixpath.basename(path) in written.gist})[:10]
    prompts = [one.turn.text for one in cited.turns]
    marks = marks_of(f"{written.gist} {written.name}", " ".join(prompts), cited.keys, named)
    marks += [mark for found in cited.trap_signatures for mark in found]
    steps = hash_steps(cited.keys if written.kind == WRITTEN_SKILL else ())
    for other in settled:
        is_same = idea.is_worded_like(other.idea) or is_same_routine(signature, other.signature, steps)
        if other.is_refused:
            has_its_evidence = idea.rests_on(other.idea) and not idea.is_another_clause(other.idea, prompts)
            is_same = is_same or other.name == slug(written.name) or has_its_evidence
            if is_same or not other.ids.isdisjoint(cited.trap_ids) or other.is_signed_by(marks):
                reason = f": {other.reason}" if other.reason else "."
                yield f"It is the idea that was {other.state} as `{other.name}`{reason}"
        elif is_same and written.kind != UPDATE and (other.state != PENDING or other.is_written):
            yield f"It says what `{other.name}` says, which is {other.state}."


def _commands_named(written: Written) -> list[Command]:
    scripts = [*written.commands, *(code for text in written.prose for code in code_in(text))]
    return [command for script in scripts for command in commands_in(script) or ()]


def _names_command(key: str, named: list[str], text: str) -> bool:
    is_form = any(
        f"{key} ".startswith(f"{other} ") or other.startswith(f"{key} ") for other in named if other
    )
    return is_form or key.rpartition("__")[2] in text  # an MCP tool goes by the end of its name


def _names_file(path: str, text: str) -> bool:
    folder, name = posixpath.split(path.rstrip("/"))
    return name in text or (bool(folder) and f"{posixpath.basename(folder)}/" in text)
