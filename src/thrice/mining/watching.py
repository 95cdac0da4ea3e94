"""Runs a watch over the work: when what it watches for happened, and when it could have."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from thrice.mining.steps.places import folder_of, is_inside, relative_path, relative_text
from thrice.mining.steps.reader import Step
from thrice.mining.steps.turns import Turn, answers_in, prompt_text
from thrice.mining.work import Work
from thrice.model.events import EDIT, FAILED, OK, PROMPT, REFUSED, SHELL, SKILL, Event
from thrice.model.watches import Watch
from thrice.text.patterns import Pattern, commands_matching, is_among, may_match, needed_words
from thrice.text.shell import Command


class Sighting(NamedTuple):
    event: Event
    text: str  # the command, the file or the prompt
    setting: tuple[object, ...] = ()  # of a command: what besides its words decides whether it works


class Sightings(NamedTuple):
    """Each list is in order of time."""

    hits: list[Sighting]  # it happened
    others: list[Sighting]  # calls that match, and did not give the error
    chances: list[Event]  # it could have happened; these include the hits
    strays: tuple[Event, ...] = ()  # chances that gave the error, in a form that does not match

    @property
    def fine(self) -> list[Sighting]:
        return [one for one in self.others if one.event.payload.get("outcome") == OK]

    @property
    def latest_hits(self) -> Iterator[tuple[Event, str]]:
        return ((hit.event, hit.text) for hit in reversed(self.hits))

    @property
    def share_borne_out(self) -> float:
        return len(self.hits) / max(len(self.hits) + len(self.others), 1)

    def between(self, start: str, end: str = "~") -> "Sightings":
        return self._where(lambda event: start <= event.ts < end)

    def in_this_project(self) -> "Sightings":
        return self._where(lambda event: not event.project)

    def _where(self, is_wanted: Callable[[Event], bool]) -> "Sightings":
        return Sightings(
            [one for one in self.hits if is_wanted(one.event)],
            [one for one in self.others if is_wanted(one.event)],
            list(filter(is_wanted, self.chances)),
            tuple(filter(is_wanted, self.strays)),
        )


def sightings_of(watch: Watch, work: Work, right: Collection[str] = ()) -> Sightings:
    """`right` holds the keys of commands that do the same job. Raises PatternError for an unusable watch."""
    if watch.command:
        return _of_command(watch, work, right)
    if watch.edit:
        return _of_edit(watch, work)
    pattern = Pattern(watch.prompt, any_case=True)
    typed = [Sighting(event, text) for event in work.events if (text := _typed(event))]
    return Sightings([one for one in typed if pattern.finds(one.text)], [], [one.event for one in typed])


class Calls:
    """Finds the commands that a pattern matches in a logged call."""

    def __init__(self, work: Work, pattern: str, unless: str = "") -> None:
        self._roots, self._pattern = work.reader.roots, Pattern(pattern)
        self._unless, self._needed = Pattern(unless) if unless else None, needed_words(pattern)

    def matching(self, event: Event) -> list[tuple[Command, bool]]:
        """Each with whether it is excused."""
        call = str(event.payload.get("command", ""))
        if event.event != SHELL or not may_match(self._needed, call):
            return []
        root, shell = self._roots.of(event), str(event.payload.get("shell", ""))
        folder_after = partial(folder_of, event.cwd, root=root)
        return list(commands_matching(self._pattern, self._unless, call, shell, folder_after))


def _of_command(watch: Watch, work: Work, right: Collection[str]) -> Sightings:
    """A chance is any call that matches, or that runs a command which has matched."""
    calls, error = Calls(work, watch.command, watch.unless), Pattern(watch.error, any_case=True)
    found, keys, matched = Sightings([], [], []), {*right}, set()
    for event in work.events:
        if event.payload.get("outcome") == REFUSED or not (commands := calls.matching(event)):
            continue
        matched.add(event.id)
        if (command := next((one for one, is_excused in commands if not is_excused), None)) is None:
            continue
        root = work.reader.roots.of(event)
        sighting = Sighting(event, relative_text(command.line(), root), _setting_of(command, event, root))
        key = work.reader.vocabulary.read(command).key
        if not watch.error or error.finds(str(event.payload.get("output", ""))):
            found.hits.append(sighting)
            keys.add(key)
        elif not _failed_before(key, work.reader.by_event.get(event.id, [])):
            found.others.append(sighting)
    matched |= {step.event.id for step in work.steps if step.key and step.key in keys}
    chances, hits = [e for e in work.events if e.id in matched], {hit.event.id for hit in found.hits}
    failed = (e for e in chances if watch.error and e.id not in hits and e.payload.get("outcome") == FAILED)
    strays = tuple(event for event in failed if error.finds(str(event.payload.get("output", ""))))
    return found._replace(chances=chances, strays=strays)


def _setting_of(command: Command, event: Event, root: str) -> tuple[object, ...]:
    is_silenced = command.hides_status and "/dev/null" in event.payload["command"]  # no error would show
    variables = [variable.partition("=")[0] for variable in command.environment]
    folder = folder_of(event.cwd, command.directory, root=root)
    return folder, command.setup, event.payload.get("escalated"), is_silenced, *variables


def _failed_before(key: str, call: list[Step]) -> bool:
    """Whether an earlier command of its call failed, so that it may never have run."""
    return any(step.outcome == FAILED for step in takewhile(lambda step: step.key != key, call))


def _of_edit(watch: Watch, work: Work) -> Sightings:
    """A session is one chance. It is a hit the first time that the agent hands back with the rest undone."""
    sessions: dict[str, list[Turn]] = defaultdict(list)
    for turn in work.turns:
        sessions[turn.session].append(turn)
    calls = Calls(work, watch.then.command) if watch.then.command else None
    judged = [one for turns in sessions.values() for one in _judge_edits(watch, work, calls, turns)]
    judged.sort(key=lambda one: one[0].event.ts)
    return Sightings([edit for edit, is_hit in judged if is_hit], [], [edit.event for edit, _ in judged])


def _judge_edits(
    watch: Watch, work: Work, calls: Calls | None, turns: list[Turn]
) -> Iterator[tuple[Sighting, bool]]:
    """Such an edit, if the session has one, and whether the rest was ever left undone."""
    edit = None
    is_due = has_other_edit = False
    for turn in turns:
        for event in turn.events:
            path = _edited(event, work)
            if path and is_among(path, watch.then.edit):
                has_other_edit = True  # the order of two edits does not matter
            elif path and is_among(path, watch.edit) and (event.payload.get("new") or not watch.new):
                edit, is_due = edit if is_due else Sighting(event, path), True
            elif is_due and calls and calls.matching(event):
                is_due = False  # until the next edit
        if edit and is_due and not has_other_edit and not (turn.following and turn.following.interrupts):
            yield edit, True
            return
    if edit and (has_other_edit or not is_due):
        yield edit, False


def _typed(event: Event) -> str:
    if event.event == SKILL and event.payload.get("by_person"):
        return f"/{event.target}"
    return prompt_text(event) if event.event == PROMPT else "\n".join(said for _, said in answers_in(event))


def _edited(event: Event, work: Work) -> str:
    if event.event != EDIT or event.payload.get("outcome") in (FAILED, REFUSED):
        return ""
    path = relative_path(event.target, work.reader.roots.of(event))
    return path if is_inside(path) else ""
