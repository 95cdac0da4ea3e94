"""What varied between runs, under one name wherever it appears."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import count

from thrice.drafting import phrases
from thrice.drafting.slots import is_path
from thrice.mining.detectors.routines import Occurrence
from thrice.mining.knowledge import SERVICES, VERBS
from thrice.mining.steps.roles import Role, check_of, key_words, role_of
from thrice.mining.words import content_stems
from thrice.model.candidates import Parameter
from thrice.model.events import OK
from thrice.text import one_line, slug

_VERSION = re.compile(r"v?\d+\.\d+(?:\.\d+)?(?:[-+][\w.]+)?")
_MAX_EXAMPLE = 70


@dataclass
class _Variable:
    name: str
    values: dict[int, str]  # by run
    step: int
    is_text: bool
    is_json: bool


class Parameters:
    def __init__(self) -> None:
        self._variables: list[_Variable] = []
        self.step = 1  # the number of the step being written
        self.key = ""  # and its key, which tells apart two values of one kind

    def placeholder(
        self, name: str, values: dict[int, str], *, is_text: bool = False, is_json: bool = False
    ) -> str:
        """The name to write for a value. One that held the same values in an earlier step is reused."""
        name = slug(re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name), 30) or "value"
        for known in self._variables:
            shared = known.values.keys() & values.keys()
            agreeing = sum(known.values[run] == values[run] for run in shared)
            if agreeing > len(shared) / 2 if shared else known.name == name:
                known.values = values | known.values
                return f"<{known.name}>"
        taken = {known.name for known in self._variables}
        if name == "files" and name in taken:
            name = "other-files"
        if name in taken and self.key:
            name = slug(f"{self.key.split()[-1]} {name}", 40)
        if name in taken:
            name = next(choice for number in count(2) if (choice := f"{name}-{number}") not in taken)
        self._variables.append(_Variable(name, values, self.step, is_text, is_json))
        return f"<{name}>"

    def embedded_in(self, values: dict[int, str]) -> str:
        """The template for values that are always the same text around a known parameter; else ""."""
        for known in self._variables:
            runs = [run for run in values if len(known.values.get(run, "")) > 2]
            frames = {values[run].replace(known.values[run], f"<{known.name}>") for run in runs}
            if len(runs) == len(values) > 1 and len(frames) == 1 and f"<{known.name}>" in min(frames):
                return min(frames)
        return ""

    def listed(self, occurrences: list[Occurrence], step_numbers: dict[str, int]) -> list[Parameter]:
        return [
            Parameter(variable.name, _example(variable), _source(variable, occurrences, step_numbers))
            for variable in self._variables
        ]


def name_for_flag(flag: str, values: list[str]) -> str:
    bare = flag.strip("-='")
    if flag.startswith("-") and not flag.startswith("--") and bare in phrases.FLAG_NAMES:
        return (name_by_look(values) if bare in ("e", "t", "n") else "") or phrases.FLAG_NAMES[bare]
    return bare if len(bare) > 1 else name_by_look(values) or "value"


def name_for_argument(key: str, position: int, values: list[str]) -> str:
    listed = phrases.POSITION_NAMES.get(key, [])
    if position < len(listed):
        return listed[position]
    nouns = [word for word in key.split()[1:] if word not in VERBS or word == "run"]
    if not position and key.split()[0] in SERVICES and nouns and nouns[0] in phrases.NUMBER_NAMES:
        return phrases.NUMBER_NAMES[nouns[0]]
    if all(value.lstrip("#").isdigit() for value in values):
        return name_for_number(nouns[-1] if nouns else key.split()[0].rpartition("/")[2])
    if check_of(key) == "test" and not position:
        return "tests"
    return name_by_look(values) or ("name" if position else "target")


def name_for_number(word_before: str) -> str:
    word = word_before.lower()
    return phrases.NUMBER_NAMES.get(word) or (
        word_before if word.endswith("id") else word.removesuffix("s") + "-id"
    )


def name_by_look(values: list[str]) -> str:
    def most(found: list[object]) -> bool:
        return sum(map(bool, found)) > len(values) / 2

    if most([_VERSION.fullmatch(value) for value in values]):
        return "version"
    if most(["://" in value for value in values]):
        return "url"
    if most([value and all(map(is_path, value.split())) for value in values]):
        if any(" " in value for value in values):
            return "files"
        return "file" if most([re.search(r"\w\.\w+$", value) for value in values]) else "path"
    return ""


def _example(variable: _Variable) -> str:
    """A real value that can stand in the placeholder's place without breaking the command."""
    values = [value for _, value in sorted(variable.values.items(), reverse=True)]
    usable = [value for value in values if "$" not in value or value.startswith("$(cat")] or values
    counts = Counter(usable)
    value = min(
        usable, key=lambda v: ("REDACTED" in v, len(v) > _MAX_EXAMPLE and not variable.is_text, -counts[v])
    )
    value = value.replace("\\", "/") if re.match(r"(?:~|\w:)\\", value) else value
    if "REDACTED" in value:
        return "…"
    if variable.is_json:
        return one_line(value, _MAX_EXAMPLE)
    if not variable.is_text and len(value.split()) > 1:
        value = " ".join(value.split()[:2]) if len(value) > _MAX_EXAMPLE else value
    if not variable.is_text and not re.search(r"[\n`()<>;&|\"'\\]", value):
        return value
    lines = [line.strip() for line in value.splitlines()]
    first = next((line for line in lines if line and not line.startswith(("$(cat", "#"))), "")
    unsafe = r"[`\"$\\|]" if variable.is_text else r"[`\"$\\|()<>;&']"
    return one_line(re.sub(unsafe, "", first), _MAX_EXAMPLE) or "…"


def _source(variable: _Variable, occurrences: list[Occurrence], step_numbers: dict[str, int]) -> str:
    """The earlier step that printed the value, in at least two runs."""
    printed: Counter[int] = Counter()
    for run, value in variable.values.items():
        if run >= len(occurrences) or not 1 < len(value) < _MAX_EXAMPLE or " " in value:
            continue
        whole = rf"(?<![\w.-]){re.escape(value)}(?![\w-])"  # compiled only if it is needed
        for step in occurrences[run].steps:
            number = step_numbers.get(step.symbol, variable.step)
            is_assigned = step.command is not None and value.strip("${}") == step.command.assigns
            if (
                number < variable.step
                and step.role is not Role.FLOW
                and (is_assigned or (value in step.output and re.search(whole, step.output)))
            ):
                printed[number] += 1
                break
    number, runs = max(printed.items(), key=lambda item: item[1], default=(0, 0))
    if runs >= max(2, len(variable.values) / 3):
        return f"step {number}"
    # Only the ends of long output are kept, so an id may not be seen where it was listed.
    things = set(content_stems(variable.name.removesuffix("-id")))
    is_serial = all(re.fullmatch(r"\d{6,}", value) for value in variable.values.values())
    listing = [
        number
        for symbol, number in step_numbers.items()
        if number < variable.step
        and role_of(symbol) is Role.QUERY
        and (is_serial or things & set(content_stems(" ".join(key_words(symbol)))))
    ]
    if variable.name == "branch" and "git push" in step_numbers and "git checkout -b" not in step_numbers:
        return "the branch that you are on"
    is_id = is_serial or variable.name.endswith("-id") or variable.name in phrases.NUMBER_NAMES.values()
    return f"step {min(listing)}" if is_id and listing else _lookup(variable, occurrences) if is_id else ""


def _lookup(variable: _Variable, occurrences: list[Occurrence]) -> str:
    """A short query about the same thing that came first and did not need the value: it finds the value."""
    sessions: dict[str, set[str]] = defaultdict(set)
    for run, value in variable.values.items():
        for step in occurrences[run].episode.steps if run < len(occurrences) else []:
            if step.role is not Role.QUERY or variable.name.removesuffix("-id") not in step.key.split():
                continue
            is_general = (
                value not in step.text and len(step.text) <= _MAX_EXAMPLE and not re.search("[/$]", step.text)
            )
            if is_general and step.outcome == OK and re.search(r"(?i)number|\bid\b", step.text):
                sessions[step.text].add(step.event.session)
    text = max(sessions, key=lambda text: (len(sessions[text]), -len(text)), default="")
    return f"`{text}`" if len(sessions.get(text, ())) > 1 else ""
