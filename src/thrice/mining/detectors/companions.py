"""Companions: a change calls for another, for running a generator, or for undoing a side effect."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from statistics import fmean
from typing import NamedTuple

from thrice.mining import knowledge
from thrice.mining.chance import surprise
from thrice.mining.finding import Finding, days_in
from thrice.mining.steps.reader import Step, is_document, is_test
from thrice.mining.steps.roles import Role, generates
from thrice.mining.steps.shell import unquote
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import ALIKE, MIN_LIFT, MIN_SESSIONS, OPTIONAL_SHARE, USUAL_SHARE
from thrice.mining.timeline import Timeline
from thrice.model.events import FAILED

FILE, FOLDER, NEW, NAMESAKE = "file", "folder", "new", "namesake"  # what was changed
EDIT, RUN, RESTORE = "edit", "run", "restore"  # what it calls for
_LOCALE = re.compile(r"(?:values|[a-z]{2})(?:[-_]\w{2,4})*(?:\.lproj)?")
_INPUT = re.compile(r"(?i)schema|model|route|spec|config|\.(?:proto|prisma|graphql|gql|sql|s?css|mod)$")
_PROSE = (".md", ".mdx", ".rst", ".txt")
_SURE_SHARE = 0.75
_RECENT_EDITS = 12
_SURPRISING = 3.0  # about one in twenty


class Change(NamedTuple):
    kind: str
    path: str  # for NEW, a folder and a suffix, such as "src/*.c"; for NAMESAKE, a file name


@dataclass(eq=False, kw_only=True)
class Companion(Finding):
    cause: Change | None  # None for a file that is restored
    response: str
    target: Change | str  # what is edited; the symbol of what is run; the path that is restored
    causes: list[Step]
    responses: list[Step]
    out_of: int  # sessions that made the change
    generated: list[str] = field(default_factory=list)  # files that are committed after the command
    beside: list[str] = field(default_factory=list)  # other files that change in much the same sessions

    @property
    def signature(self) -> list[str]:
        target = self.target if isinstance(self.target, str) else self.target.path
        if self.response == EDIT and self.cause and self.cause.kind == FILE:
            return [f"companion: {' '.join(sorted((self.cause.path, target)))}"]
        return [f"companion: {self.response} {target}"]


def find_companions(turns: list[Turn]) -> list[Companion]:
    history = _Changes(
        [step for turn in turns for step in turn.steps if step.outcome != FAILED], Timeline(turns)
    )
    return [*history.generators(), *history.co_edits(), *history.restored()]


class _Changes:
    def __init__(self, steps: list[Step], timeline: Timeline) -> None:
        self._steps, self._timeline = steps, timeline
        self._made: dict[Change, dict[str, Step]] = defaultdict(dict)  # the first such edit in each session
        self._files: dict[str, set[str]] = {}
        self._edits: dict[str, list[Step]] = defaultdict(list)
        for step in steps:
            if step.is_edit:
                self._edits[step.event.session].append(step)
                self._files.setdefault(step.event.session, set()).add(step.path)
                for change in _changes_by(step):
                    self._made[change].setdefault(step.event.session, step)
        self._frequent = sorted(change for change, found in self._made.items() if len(found) >= MIN_SESSIONS)

    def generators(self) -> Iterator[Companion]:
        """A command that is run after one kind of change, and seldom otherwise."""
        runs: dict[str, dict[str, Step]] = defaultdict(dict)
        for step in self._steps:
            if step.command and step.role in (Role.SPECIFIC, Role.COMMON) and generates(step.key):
                runs[step.key][step.event.session] = step
        for key, done in sorted(runs.items()):
            found = [self._companion(cause, RUN, key, done) for cause in self._frequent]
            fitting = [one for one in found if one and one.sessions >= len(done) / 2]
            if best := max(fitting, key=self._fit, default=None):
                best.is_lead = best.is_lead or not _explains_generator(best, len(done))
                best.generated = self._staged_after(best.responses)
                yield best

    def co_edits(self) -> Iterator[Companion]:
        """For each file, the change that predicts it best. Files that predict each other are one finding."""
        found = []
        for target in (change for change in self._frequent if change.kind in (FILE, NAMESAKE)):
            causes = [cause for cause in self._frequent if _may_call_for(cause, target)]
            fitting = filter(None, (self._companion(c, EDIT, target, self._made[target]) for c in causes))
            if best := max(fitting, key=lambda one: (one.quality * one.sessions, _detail(one)), default=None):
                best.beside = self._usually_beside(best)
                found.append(best)
        found.sort(key=lambda one: one.quality * one.sessions)
        yield from {one.signature[0]: one for one in found}.values()

    def restored(self) -> Iterator[Companion]:
        """A file that git has to put back though nobody edited it: something rewrites it on the side."""
        restores: dict[str, dict[str, Step]] = defaultdict(dict)
        for step in self._steps:
            if (
                step.key in ("git restore", "git checkout")
                and step.command
                and "--staged" not in step.command.words
            ):
                for word in map(unquote, step.command.words[2:]):
                    path = str(PurePosixPath(step.path, word))
                    if PurePosixPath(word).suffix[1:].isalpha() and path not in self._files.get(
                        step.event.session, ()
                    ):
                        restores[path][step.event.session] = step
        for path, done in sorted(restores.items()):
            if len(done) >= MIN_SESSIONS:
                steps = list(done.values())
                yield Companion(
                    cause=None,
                    response=RESTORE,
                    target=path,
                    causes=[],
                    responses=steps,
                    out_of=len(steps),
                    occasions=[step.event for step in steps],
                    explains={*steps},
                )

    def _companion(
        self, cause: Change, response: str, target: Change | str, done: dict[str, Step]
    ) -> Companion | None:
        made = self._made[cause]
        both = [s for s in made if s in done and (response == EDIT or made[s].event.ts < done[s].event.ts)]
        is_loose = response == RUN or (
            isinstance(target, Change) and (target.kind == NAMESAKE or _is_record(target))
        )
        if len(both) < max(MIN_SESSIONS, (OPTIONAL_SHARE if is_loose else USUAL_SHARE) * len(made)):
            return None
        confidence, chance = len(both) / len(made), self._chance(set(done), set(made))
        is_kin = isinstance(target, Change) and _are_kin(cause, target)
        # What is updated with every change, such as a changelog, has no base rate to beat.
        is_record = isinstance(target, Change) and cause.kind == FOLDER and self._records(target, cause)
        is_surprising = len(made) < len(self._files) and (
            confidence >= MIN_LIFT * chance and surprise(len(both), len(made), chance) >= _SURPRISING
        )
        if isinstance(target, Change) and target.kind == NAMESAKE and not is_record:
            return None
        if not (
            is_kin or is_record or is_surprising or (cause.kind == FILE and len(made) == len(self._files))
        ):
            return None
        responses = [done[session] for session in both]
        occasions = [step.event for step in responses]
        is_lasting = self._timeline.is_lasting(occasions)
        is_registry = cause.kind == NEW and isinstance(target, Change) and _may_list(target, cause)
        is_plain = (
            is_kin
            or (is_lasting and (is_record or is_registry))
            or (response == RUN and (is_lasting or cause.kind == FILE))
        )
        # Two source files, or two texts, that change together are mostly one feature's work.
        is_code = (
            isinstance(target, Change)
            and cause.kind != NEW
            and (
                not is_document(target.path)
                or all(path.endswith(_PROSE) for path in (cause.path, target.path))
            )
        )
        is_sure = is_plain or (
            is_lasting and not is_code and confidence >= _SURE_SHARE and days_in(occasions) > MIN_SESSIONS
        )
        return Companion(
            cause=cause,
            response=response,
            target=target,
            causes=[made[session] for session in both],
            responses=responses,
            out_of=len(made),
            occasions=occasions,
            quality=confidence * (1 if is_plain else 0.3 if is_code or not is_lasting else 0.6),
            is_lead=not is_sure or confidence < USUAL_SHARE,
            explains={*responses} if response == EDIT else {s for s in self._steps if s.key == target},
        )

    def _fit(self, companion: Companion) -> tuple[bool, int, float, tuple[bool, int, str]]:
        """The likeliest cause is the one that most often comes shortly before the command."""
        recent = sum(
            any(companion.cause in [*_changes_by(edit)] for edit in self._edits_before(step))
            for step in companion.responses
        )
        return (
            not companion.is_lead,
            recent,
            round(companion.sessions / companion.out_of, 1),
            _detail(companion),
        )

    def _edits_before(self, run: Step) -> list[Step]:
        edits = [edit for edit in self._edits[run.event.session] if edit.event.ts < run.event.ts]
        return edits[-_RECENT_EDITS:]

    def _records(self, target: Change, cause: Change) -> bool:
        """A changelog, or a document that each part of the changed folder has of its own."""
        kept_up = [step for step in self._made[target].values() if not step.event.payload.get("new")]
        paths = {
            step.path for step in kept_up if step.path.startswith(cause.path) and self._beside_code(step)
        }
        return _is_record(target) or (target.kind == NAMESAKE and len(paths) > 1)

    def _beside_code(self, edit: Step) -> bool:
        part = f"{PurePosixPath(edit.path).parent}/".removesuffix("docs/")
        return any(
            path.startswith(part) and not is_document(path) for path in self._files[edit.event.session]
        )

    def _usually_beside(self, companion: Companion) -> list[str]:
        sessions = {step.event.session for step in companion.responses}
        shares = {
            change.path: len(sessions & self._made[change].keys()) / len(sessions | self._made[change].keys())
            for change in self._frequent
            if change.kind == FILE and change not in (companion.cause, companion.target)
        }
        return sorted((path for path in shares if shares[path] >= ALIKE), key=lambda path: -shares[path])[:3]

    def _staged_after(self, runs: list[Step]) -> list[str]:
        """Files that nobody edited, and that are usually staged once the command has run."""
        times = {step.event.session: step.event.ts for step in runs}
        staged = {
            (step.event.session, word)
            for step in self._steps
            if step.key == "git add" and step.command and step.event.ts >= times.get(step.event.session, "~")
            for word in map(unquote, step.command.words[2:])
            if word[:1].isalnum()
            and not any(path.startswith(word) for path in self._files[step.event.session])
        }
        counts = Counter(word for _, word in staged)
        return sorted(word for word, count in counts.items() if count >= max(2, len(times) / 2))[:3]

    def _chance(self, done: set[str], made: set[str]) -> float:
        """How likely sessions of this size are to hold it anyway, going by those that made no such change."""
        others = self._files.keys() - made
        share = (len(done & others) + 0.5) / (sum(len(self._files[session]) for session in others) + 1)
        return fmean(1 - (1 - share) ** len(self._files[session]) for session in sorted(made))


def _changes_by(step: Step) -> Iterator[Change]:
    path = PurePosixPath(step.path)
    if step.event.payload.get("new"):
        yield Change(NEW, f"/*{path.suffix}")
    if is_test(step.path):
        return  # any agent changes a test with its subject
    yield Change(FILE, step.path)
    if is_document(step.path) and len(path.parts) > 1:
        yield Change(NAMESAKE, path.name)
    for folder in path.parents[:-1]:
        if not is_document(step.path):
            yield Change(FOLDER, f"{folder}/")
        if step.event.payload.get("new"):
            yield Change(NEW, f"{folder}/*{path.suffix}")
            if folder == path.parent.parent:
                yield Change(NEW, f"{folder}/*/{path.name}")


def _may_call_for(cause: Change, target: Change) -> bool:
    if (
        cause.kind == NAMESAKE
        or _is_record(cause)
        or cause.path == target.path
        or (cause.kind == NEW and is_document(cause.path) and not is_document(target.path))
    ):
        return False
    if target.kind == NAMESAKE or cause.kind == FOLDER:
        return cause.kind == FOLDER and is_document(target.path)
    return True


def _are_kin(cause: Change, target: Change) -> bool:
    """Translations and twins: one name in the folders of two languages, or one stem in one folder."""
    if cause.kind != FILE or target.kind != FILE or not is_document(cause.path):
        return False
    one, other = PurePosixPath(cause.path), PurePosixPath(target.path)
    if one.parent == other.parent:
        return one.name.lstrip(".").partition(".")[0] == other.name.lstrip(".").partition(".")[0]
    is_translated = all(_LOCALE.fullmatch(path.parent.name) for path in (one, other))
    return is_translated and one.name == other.name and one.parent.parent == other.parent.parent


def _explains_generator(companion: Companion, sessions: int) -> bool:
    """Whether the change is the generator's input, and not something that was often changed as well."""
    cause, confidence = companion.cause, companion.sessions / companion.out_of
    if cause is None or companion.sessions < USUAL_SHARE * sessions:
        return False
    if cause.kind == FILE:
        return is_document(cause.path) or _INPUT.search(cause.path) is not None
    return not cause.path.startswith("/") or confidence >= _SURE_SHARE


def _may_list(target: Change, new: Change) -> bool:
    """A list of what a folder holds stands in or above it, or near the root."""
    is_above = new.path.startswith(f"{PurePosixPath(target.path).parent}/")
    return is_document(target.path) and (is_above or target.path.count("/") < 2)


@lru_cache(4096)
def _is_record(target: Change) -> bool:
    return target.kind == FILE and PurePosixPath(target.path).stem.lower() in knowledge.RECORDS


def _detail(companion: Companion) -> tuple[bool, int, str]:
    """Of causes that predict as well, the narrowest says most."""
    cause = companion.cause or Change(FILE, "")
    return cause.kind == FILE and is_document(cause.path), cause.path.count("/"), cause.path
