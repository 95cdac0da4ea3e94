"""A skill's numbered steps, with what they need beforehand and how to tell that they worked."""

import re
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import PurePosixPath

from thrice.drafting import phrases
from thrice.drafting.generalise import Use, template_of
from thrice.drafting.markdown import code, quoted
from thrice.drafting.parameters import Parameters
from thrice.drafting.self_check import command_flaws
from thrice.drafting.shared_form import GAP, shared_command, shared_text
from thrice.drafting.titles import title_of
from thrice.mining.detectors.routines import Occurrence, Routine
from thrice.mining.detectors.tasks import Task
from thrice.mining.finding import sessions_in
from thrice.mining.knowledge import FULLEST
from thrice.mining.language.actions import NOTES
from thrice.mining.steps.reader import Step, is_document
from thrice.mining.steps.roles import (
    EDIT_CODE,
    STAGE_MARK,
    STOP,
    USE_SKILL,
    Role,
    check_of,
    is_distinctive,
    role_of,
    serves,
)
from thrice.mining.thresholds import MIN_SESSIONS, USUAL_SHARE
from thrice.model.candidates import Parameter, PlanStep
from thrice.model.events import FAILED, OK
from thrice.text import join_words

_FULLEST_SHARE = 0.35
_USES_PER_RUN = 2
_ENVIRONMENT = re.compile(r"\$\{?([A-Z][A-Z0-9_]{2,})")
_SCOPED = re.compile(r"(?<=[ =])@[\w-]+/[\w.-]+(?!\S)")
_SUCCESS = re.compile(r"(?i)\b(?:succe\w+|passed|complete[d]?|ok|healthy|done|up to date)\b")


class Operations:
    def __init__(self, routine: Routine) -> None:
        self._routine = routine
        self._runs = routine.runs
        self._parameters = Parameters()
        self._last_uses: list[Use] = []
        self.steps: list[PlanStep] = []
        self.numbers: dict[str, int] = {}  # each symbol's step
        self.flaws: list[str] = []
        self.variables: list[str] = []  # those that the steps expect to be set
        self.paths: list[str] = []
        self._add_reading()
        work_before = self._place_of_the_work()
        for is_shared_check, group in groupby(routine.symbols, key=self._is_shared_check):
            symbols = list(group)
            for together in [symbols] if is_shared_check else [[symbol] for symbol in symbols]:
                if work_before in together:
                    self._add_work()
                self._add_checks(together) if len(together) > 1 else self._add(together[0])
        if work_before == "":
            self._add_work()
        self._add_answer()
        written = " ".join(step.command for step in self.steps)
        listed = self._parameters.listed(self._runs, self.numbers)
        self.parameters: list[Parameter] = [found for found in listed if f"<{found.name}>" in written]

    @property
    def prerequisites(self) -> list[str]:
        names = [code(name) for name in self.variables]
        return [f"{join_words(names)} must be set in the environment."] if names else []

    @property
    def success(self) -> str:
        commands = [step for step in self.steps if step.command]
        if len(commands) > 1 and self._routine.is_checks:
            return "If a step fails, fix the cause and run it again. You are done when all of them pass."
        lines = [
            (use.step.event.session, line)
            for use in self._last_uses
            for line in use.step.output.splitlines()[-3:]
            if use.step.alone and _SUCCESS.search(line) and len(line) < 80
        ]
        if len({session for session, _ in lines}) < max(2, USUAL_SHARE * _sessions(self._last_uses)):
            return ""
        line, number = shared_text(lines), self.numbers[self._last_uses[0].step.symbol]
        return f"It has worked when step {number} prints {quoted(line)}." if _SUCCESS.search(line) else ""

    def _is_shared_check(self, symbol: str) -> bool:
        return not self._routine.is_checks and symbol not in self._routine.own and bool(check_of(symbol))

    def _add(self, symbol: str) -> None:
        step = PlanStep("", key=symbol, seen=sum(bool(run.of(symbol)) for run in self._runs))
        step.optional = symbol in self._routine.optional
        self._parameters.step = len(self.steps) + 1
        if role_of(symbol) is Role.DOCUMENT:
            self.paths.append(symbol.removeprefix(EDIT_CODE).strip())
            step.title = f"Update {code(self.paths[-1])}" + self._usual_addition(symbol)
        elif role_of(symbol) is Role.SKILL:
            step.title = f"Use the {code(symbol.removeprefix(USE_SKILL))} skill"
        elif not self._write_command(step, symbol):
            return
        self.steps.append(step)
        self.numbers[symbol] = len(self.steps)

    def _write_command(self, step: PlanStep, symbol: str) -> bool:
        """False for a step that cannot be written soundly, and that the skill can do without."""
        step.key, uses = self._best_variant(symbol)
        staging = self._uses("git add") if step.key == "git commit" else []
        step.command = " && ".join(self._template(part) for part in (staging, uses) if part)
        step.language = "sh" if uses[0].step.command else "text"
        step.title = title_of([use.step for use in uses], is_thin=self._routine.sessions < MIN_SESSIONS)
        stage = symbol.partition(STAGE_MARK)[2]
        if stage[:1].isalpha() and stage not in step.title:
            step.title += f" ({stage})"
        if step.optional and (folder := re.match(r"\(cd ([\w./-]+) &&", step.command)):
            step.note = f"Run it when you changed files under {code(folder[1] + '/')}."
        if serves(symbol) and STOP in self._routine.symbols and not step.command.endswith("&"):
            step.note = "Leave it running in the background."
        calls = "\n".join(str(use.step.event.payload.get("command")) for use in uses)
        variables = [name for name in _ENVIRONMENT.findall(step.command) if f"{name}=" not in calls]
        is_needed = symbol in self._routine.own
        if not self._mostly_works(symbol, step.key):
            self.flaws += [f"{code(step.key)} failed in most runs."] * is_needed
            return is_needed
        if step.language == "sh" and any(command_flaws(step.command, variables)):
            # Its steady part is still true, so the step names that, and leaves the arguments to the agent.
            form = shared_command([use.step for use in uses])
            if step.optional or form.startswith(GAP) or (role_of(symbol) is Role.QUERY and not is_needed):
                return is_needed
            step.note = f"Use {code(form)} with the arguments that the case needs."
            step.command = ""
            self.flaws += [f"No one form of {code(step.key)} recurs."] * is_distinctive(step.key)
        elif step.command:
            self.variables += [name for name in variables if name not in (*self.variables, "HOME", "PWD")]
            self._last_uses = uses if is_needed else self._last_uses
        return True

    def _template(self, uses: list[Use]) -> str:
        """A client takes `@scope/name` for a file to attach, so it stands in the table of inputs."""
        template = template_of(uses, self._parameters)
        return _SCOPED.sub(lambda name: self._parameters.placeholder("package", {0: name[0]}), template)

    def _mostly_works(self, symbol: str, key: str) -> bool:
        """A check that finds fault has worked."""
        tried = [steps for run in self._runs if (steps := [s for s in run.of(symbol) if s.key == key])]
        worked = sum(any(step.outcome != FAILED for step in steps) for steps in tried)
        return worked > (0 if check_of(key) else len(tried) / 2)

    def _usual_addition(self, symbol: str) -> str:
        edits = [step for run in self._runs for step in run.of(symbol)[:1]]
        added = [(s.event.session, text) for s in edits if (text := str(s.event.payload.get("added", "")))]
        line = shared_text(added) if len(added) >= max(2, USUAL_SHARE * len(edits)) else ""
        return (
            f", at {code(line)}" if re.search(r"[a-z]{4}", line) and not re.search(r"(.)\1\1", line) else ""
        )

    def _add_checks(self, symbols: list[str]) -> None:
        self._parameters.step = len(self.steps) + 1
        templates = {s: self._template(self._best_variant(s)[1]) for s in symbols}
        sound = [symbol for symbol in symbols if not any(command_flaws(templates[symbol], []))]
        sound.sort(key=lambda symbol: check_of(symbol) != "format")  # it changes what the others check
        if sound:
            self.numbers |= dict.fromkeys(sound, self._parameters.step)
            seen = sum(any(map(run.of, sound)) for run in self._runs)
            title = f"{check_verbs(sound).capitalize()}. All must pass before you go on"
            self.steps.append(
                PlanStep(title, " && ".join(map(templates.__getitem__, sound)), "sh", sound[0], seen)
            )

    def _place_of_the_work(self) -> str | None:
        """The step before which code is usually edited; "" for after them all, and None where it is not."""
        routine, edited = self._routine, [run for run in self._runs if _edits(run)]

        if routine.is_checks or all(role_of(symbol) is Role.SKILL for symbol in routine.symbols or [""]):
            return None
        if any(map(serves, routine.own)) and not isinstance(routine, Task):
            return None  # the work comes before it is tried
        if _run_sessions(edited) < routine.enough(1 / 2):
            # A commit after steps that only read holds work that was done out of sight, as by a subagent.
            first = next((s for s in routine.symbols if check_of(s) or s == "git commit"), None)
            only_reads = routine.own and all(role_of(symbol) is Role.QUERY for symbol in routine.own)
            return first if only_reads and "git commit" in routine.symbols else None
        for symbol in routine.symbols:
            holding = [run for run in edited if run.of(symbol)]
            later = sum(run.of(symbol)[0].event.ts > _edits(run)[0].event.ts for run in holding)
            if (
                later > len(holding) / 2
                or symbol == "git commit"
                or (check_of(symbol) and isinstance(routine, Task))
            ):
                is_within = symbol in ("git commit", *routine.symbols[1:]) or isinstance(routine, Task)
                return symbol if is_within else None
        return "" if isinstance(routine, Task) else None

    def _add_work(self) -> None:
        edits = [found for run in self._runs if (found := _edits(run))]
        action = self._routine.phrase.action if self._routine.phrase else None
        keys = [step.key for step in self.steps]
        if action and action.deed.kind == NOTES:
            self.paths.append(action.deed.what)
            title = f"Write it up under {code(action.deed.what)}, named and laid out like the files there"
        else:
            title = next((phrases.WORK[key] for key in reversed(keys) if key in phrases.WORK), "")
            if not title and keys and role_of(keys[-1]) is Role.QUERY:
                title = "Make the changes that this calls for"
            is_writing = edits and all(is_document(step.path) for steps in edits for step in steps)
            title = title or ("Write the text" if is_writing else "Edit the code")
            title += _where(edits)
        self.steps.append(PlanStep(title, key=EDIT_CODE, seen=len(edits)))

    def _add_reading(self) -> None:
        """Documents that are read whenever the task is asked for."""
        if not isinstance(self._routine, Task):
            return
        sessions: dict[str, set[str]] = defaultdict(set)
        for run in self._runs:
            for event in run.episode.turns[0].reads:
                path = str(event.payload["path"]).removeprefix(f"{event.root or event.cwd}/")
                if is_document(path) and PurePosixPath(path).suffix and path[0] not in "/~":
                    sessions[path].add(event.session)
        needed = max(2, USUAL_SHARE * self._routine.sessions)
        if usual := sorted(path for path, found in sessions.items() if len(found) >= needed)[:4]:
            self.paths += usual
            self.steps.append(
                PlanStep(f"Read {join_words([*map(code, usual)])}", seen=len(sessions[usual[0]]))
            )

    def _add_answer(self) -> None:
        """A task that changes nothing ends in a reply."""
        changing = [run for run in self._runs if any(s.is_edit or s.key == "git commit" for s in run.steps)]
        only_reads = all(role_of(step.key) in (Role.QUERY, Role.LOOKING) for step in self.steps)
        if isinstance(self._routine, Task) and only_reads and len(changing) < len(self._runs) / 3:
            title = "Answer in the conversation, and change no files"
            self.steps.append(PlanStep(title, seen=len(self._runs) - len(changing)))

    def _best_variant(self, symbol: str) -> tuple[str, list[Use]]:
        """Of a step's forms, such as `test` and `test:ci`, the one to recommend."""
        by_key: dict[str, list[Use]] = defaultdict(list)
        for use in self._uses(symbol):
            by_key[use.step.key].append(use)
        total = _sessions([use for uses in by_key.values() for use in uses])

        def preference(key: str) -> tuple[bool, bool, int]:
            sessions = _sessions(by_key[key])
            is_fullest = key.rpartition(":")[2] in FULLEST and sessions >= _FULLEST_SHARE * total
            return (
                is_fullest,
                not key.endswith("fix") or sessions > _sessions(by_key.get(symbol, [])),
                sessions,
            )

        best = max(by_key, key=preference)
        return best, by_key[best]

    def _uses(self, symbol: str) -> list[Use]:
        """The forms that succeeded, or else those whose result is not known. A check's last run counts."""
        for accepted in ((OK,), (OK, ""), (OK, "", FAILED)):
            uses = []
            for number, run in enumerate(self._runs):
                kept: Counter[str] = Counter()
                for step in reversed(run.of(symbol)) if check_of(symbol) else run.of(symbol):
                    if step.outcome in accepted and kept[step.key] < (
                        1 if check_of(symbol) else _USES_PER_RUN
                    ):
                        kept[step.key] += 1
                        uses.append(Use(number, step))
            if _sessions(uses) >= self._routine.enough(1 / 3) or (uses and "" in accepted):
                break
        return uses


def check_verbs(symbols: list[str]) -> str:
    return join_words(
        list(dict.fromkeys(phrases.CHECKS[check_of(symbol) or "check"]["verb"] for symbol in symbols))
    )


def usual_folder(edits: list[list[Step]]) -> str:
    """The deepest folder under which most runs' edits fall."""
    runs: Counter[str] = Counter()
    for steps in edits:
        within = Counter(f"{folder}/" for step in steps for folder in PurePosixPath(step.path).parents[:-1])
        runs.update(folder for folder, count in within.items() if count >= len(steps) / 2)
    usual = [folder for folder, count in runs.items() if count >= 0.8 * len(edits)]
    return max(usual, key=lambda folder: (folder.count("/"), runs[folder], folder), default="")


def _where(edits: list[list[Step]]) -> str:
    if len(edits) == 1:
        files = Counter(step.path for step in edits[0]).most_common(3)
        return f" (last time, {join_words([code(path) for path, _ in files])})"
    return f" (usually under {code(place)})" if (place := usual_folder(edits)) else ""


def edits_before(run: Occurrence) -> list[Step]:
    steps = run.episode.steps
    return [step for step in steps[: steps.index(run.steps[0])] if step.is_edit]


def _edits(run: Occurrence) -> list[Step]:
    return [step for step in run.steps if step.role is Role.EDIT]


def _sessions(uses: list[Use]) -> int:
    return sessions_in(use.step.event for use in uses)


def _run_sessions(runs: list[Occurrence]) -> int:
    return len({run.episode.session for run in runs})
