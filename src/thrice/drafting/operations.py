"""A routine's numbered steps."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import groupby

from thrice.drafting import phrases
from thrice.drafting.generalise import Use, template_of
from thrice.drafting.parameters import Parameters
from thrice.drafting.titles import title_of
from thrice.mining.detectors.routines import Occurrence, Routine
from thrice.mining.knowledge import FULLEST, OPENING
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import EDIT_CODE, STAGE_MARK, Role, check_of, role_of
from thrice.model.candidates import Parameter, PlanStep
from thrice.model.events import FAILED, OK
from thrice.text import join_words

_VARIANT_SHARE = 0.25
_FULLEST_SHARE = 0.35
_USES_PER_RUN = 2


class Operations:
    def __init__(self, routine: Routine) -> None:
        self._routine = routine
        self._runs = routine.occurrences
        self._parameters = Parameters()
        self.steps: list[PlanStep] = []
        self.numbers: dict[str, int] = {}  # each symbol's step
        previous = ""
        for is_shared_check, group in groupby(routine.symbols, key=self._is_shared_check):
            symbols = list(group)
            for together in [symbols] if is_shared_check else [[symbol] for symbol in symbols]:
                self._add_edit_between(previous, together[0])
                self._add_checks(together) if len(together) > 1 else self._add(together[0])
                previous = together[-1]
        self.parameters: list[Parameter] = self._parameters.listed(self._runs, self.numbers)

    def _is_shared_check(self, symbol: str) -> bool:
        return symbol in self._routine.borrowed and bool(check_of(symbol))

    def _add(self, symbol: str) -> None:
        seen = sum(bool(run.of(symbol)) for run in self._runs)
        optional = symbol in self._routine.optional
        self.numbers[symbol] = self._parameters.step = len(self.steps) + 1
        if role_of(symbol) is Role.DOCUMENT:
            title = f"Update `{symbol.removeprefix(EDIT_CODE).strip()}`, following the entries that are there"
            self.steps.append(PlanStep(title, key=symbol, seen=seen, optional=optional))
            return
        (key, uses), *others = self._variants(symbol)
        staging = self._uses("git add") if key == "git commit" else []
        command = " && ".join(template_of(part, self._parameters) for part in (staging, uses) if part)
        language = "sh" if uses[0].step.command else "text"
        title, stage = title_of([use.step for use in uses]), symbol.partition(STAGE_MARK)[2]
        if stage[:1].isalpha() and stage not in title:
            title += f" ({stage})"
        self.steps.append(PlanStep(title, command, language, key, seen, optional))
        if symbol not in self._routine.borrowed:
            for other_key, other_uses in others:
                self._add_variant(other_key, other_uses, uses)

    def _add_variant(self, key: str, uses: list[Use], usual: list[Use]) -> None:
        runs = {use.run for use in uses}
        after_failure = {
            run for run in runs if any(s.outcome == FAILED for s in self._runs[run].of(uses[0].step.symbol))
        }
        is_repair = len(after_failure) > 0.6 * len(runs) or key.endswith("fix")  # "Watch out" tells of those
        if is_repair or _sessions(uses) < max(3, _VARIANT_SHARE * self._routine.sessions):
            return
        if len(runs & {use.run for use in usual}) < len(runs) / 2:
            self.steps[self.numbers[uses[0].step.symbol] - 1].note += f"Some runs used only `{key}`. "
            return
        title = title_of([use.step for use in uses])
        self._parameters.step = len(self.steps) + 1
        self.steps.append(
            PlanStep(title, template_of(uses, self._parameters), "sh", key, len(runs), optional=True)
        )

    def _add_checks(self, symbols: list[str]) -> None:
        self._parameters.step = len(self.steps) + 1
        self.numbers |= dict.fromkeys(symbols, self._parameters.step)
        commands = [template_of(self._variants(symbol)[0][1], self._parameters) for symbol in symbols]
        seen = sum(any(map(run.of, symbols)) for run in self._runs)
        title = f"{check_verbs(symbols).capitalize()}. All must pass before you go on"
        optional = self._routine.optional.issuperset(symbols)
        self.steps.append(PlanStep(title, " && ".join(commands), "sh", symbols[0], seen, optional))

    def _add_edit_between(self, previous: str, following: str) -> None:
        if not previous or (check_of(previous) and (check_of(following) or following == "git commit")):
            return  # an edit after a check only mends what the check found
        edits = [found for run in self._runs if (found := _edits_between(run, previous, following))]
        if len(edits) >= max(2, len(self._runs) / 2) and not any(
            step.key == EDIT_CODE for step in self.steps
        ):
            place = usual_folder(edits)
            title = f"Edit the code (usually under `{place}`)" if place else "Edit the code"
            self.steps.append(PlanStep(title, key=EDIT_CODE, seen=len(edits)))

    def _variants(self, symbol: str) -> list[tuple[str, list[Use]]]:
        """The forms of a step, such as `test` and `test:ci`, with the one to recommend first."""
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

        return [(key, by_key[key]) for key in sorted(by_key, key=preference, reverse=True)]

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
            if _sessions(uses) >= 2 or (uses and "" in accepted):
                break
        return uses


def check_verbs(symbols: list[str]) -> str:
    return join_words(list(dict.fromkeys(phrases.CHECKS[check_of(symbol)]["verb"] for symbol in symbols)))


def usual_folder(edits: list[list[Step]]) -> str:
    """The deepest folder under which most runs' edits fall."""
    runs: Counter[str] = Counter()
    for steps in edits:
        within = Counter([folder for step in steps for folder in _folders_above(step.path)])
        runs.update(folder for folder, count in within.items() if count >= len(steps) / 2)
    usual = [folder for folder, count in runs.items() if count >= 0.6 * len(edits)]
    return max(usual, key=lambda folder: (folder.count("/"), runs[folder], folder), default="")


@lru_cache(1024)
def _folders_above(path: str) -> list[str]:
    parts = path.split("/")[:-1]
    return ["/".join(parts[: depth + 1]) + "/" for depth in range(len(parts))]


def edits_before(run: Occurrence) -> list[Step]:
    steps = run.episode.steps
    end = steps.index(run.steps[0]) if run.steps[0] in steps else 0
    return [step for step in steps[:end] if step.role is Role.EDIT]


def _edits_between(run: Occurrence, previous: str, following: str) -> list[Step]:
    if not run.of(following):
        return []
    steps = (run.episode.previous.steps if run.episode.previous else []) + run.episode.steps
    end = run.of(following)[0].event.ts
    before = (
        run.of(previous)[:1]
        if previous in OPENING
        else [s for s in run.episode.steps if s.symbol == previous]
    )
    start = before[0].event.ts if before else end
    return [step for step in steps if step.role is Role.EDIT and start < step.event.ts < end]


def _sessions(uses: list[Use]) -> int:
    return len({use.step.event.session for use in uses})
