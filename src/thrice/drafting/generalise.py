"""One template from a step's occurrences: what stayed the same is literal, and what varied is a parameter."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from thrice.drafting import phrases
from thrice.drafting.parameters import (
    Parameters,
    name_by_look,
    name_for_argument,
    name_for_flag,
    name_for_number,
)
from thrice.drafting.slots import Slot, slots_of
from thrice.mining.steps.places import is_inside
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import BUILDS_BINARY, check_of
from thrice.mining.steps.shell import unquote
from thrice.mining.thresholds import MIN_SESSIONS, USUAL_SHARE
from thrice.mining.words import jaccard

_CONSTANT_SHARE = 0.85
_PLAIN_CHECK_SHARE = 0.25
_DOMINANT_SHARE = 0.5
_WHOLE_PROJECT = (".", "./...", "./", "...")
_NEARLY_TYPICAL = 0.8
_MAX_USES = 60
_SEPARATORS = re.compile(r"([/:=,@?&\\\s\"'(){};]+)")
_PICK = re.compile(r" (?:--filter|--workspace|--package|-F|-p)[ =](\S+)")
_UNSET = re.compile(r"\$\{?([a-z_]\w*)\}?|\[(?:REDACTED|EMAIL)\]")
_IDENTIFIER = re.compile(
    r"(?:(\w+)\s*\(\s*)?\b(number|\w*[iI]d)(\s*(?::|==)\s*\\?\"?)((?=\D{0,40}\d)[\w=-]{2,})"
)


class Use(NamedTuple):
    run: int
    step: Step


class _Value(NamedTuple):
    run: int
    session: str
    text: str


def template_of(uses: Sequence[Use], parameters: Parameters, *, piped: bool = True) -> str:
    """`uses` are the step's successful occurrences. Without `piped`, what reads its output is left off."""
    uses = _plainest(uses[-_MAX_USES:])
    if uses[0].step.command is None:
        return _tool_call(uses, parameters)
    slotted = [(use, slots_of(use.step)) for use in uses]
    model, slots = _most_typical(slotted)
    values: dict[str, list[_Value]] = defaultdict(list)
    for use, others in slotted:
        for slot in others:
            if slot.value:
                values[slot.name].append(_Value(use.run, use.step.event.session, slot.value))
    key = parameters.key = model.step.key
    line = " ".join(slot.lead + _written(slot, values[slot.name], key, parameters) for slot in slots)
    if slots[-1].name in phrases.PROSE_FLAGS and not slots[-1].value:  # the log cut a long text off
        line += f' "{parameters.placeholder(name_for_flag(slots[-1].name, []), {0: "…"}, is_text=True)}"'
    return _in_its_setting(line, model, uses, parameters) if piped else line


def _plainest(uses: Sequence[Use]) -> Sequence[Use]:
    """A check is often narrowed while the agent works. Its form is the one that recurs word for word."""
    forms: dict[tuple[str, str], list[Use]] = defaultdict(list)
    for use in uses:
        forms[use.step.path, use.step.text].append(use)
    sessions = {form: len({use.step.event.session for use in found}) for form, found in forms.items()}
    common = [form for form in forms if sessions[form] >= USUAL_SHARE * max(sessions.values())]
    commonest = max(forms, key=lambda form: (sessions[form], -len(form[1])))
    usual = min((form for form in common if commonest[1].startswith(form[1])), key=lambda form: len(form[1]))
    needed = max(2, _PLAIN_CHECK_SHARE * len({use.step.event.session for use in uses}))
    return (
        forms[usual]
        if check_of(uses[0].step.key)
        and sessions[usual] >= needed
        and not _is_one_part(forms[usual][0], uses)
        else uses
    )


def _is_one_part(model: Use, uses: Sequence[Use]) -> bool:
    """Whether it picks one package of several, so that no form checks the whole."""
    picks = {(use.step.event.session, pick) for use in uses if (pick := _PICK.search(use.step.text))}
    sessions = Counter(name for _, name in {(session, pick[1]) for session, pick in picks})
    return bool(_PICK.search(model.step.text)) and sum(count > 1 for count in sessions.values()) > 1


def _most_typical(slotted: list[tuple[Use, list[Slot]]]) -> tuple[Use, list[Slot]]:
    """The real use that comes closest to a majority vote on each slot."""
    uses_in = Counter(use.step.event.session for use, _ in slotted)
    shares: dict[str, float] = defaultdict(float)
    for use, slots in slotted:
        for slot in slots:
            shares[slot.name] += 1 / uses_in[use.step.event.session] / len(uses_in)

    def fit(item: tuple[Use, list[Slot]]) -> tuple[float, bool, str]:
        use, slots = item
        return sum(shares[slot.name] - 0.49 for slot in slots), "$" not in use.step.text, use.step.event.ts

    return max(slotted, key=fit)


def _in_its_setting(line: str, model: Use, uses: Sequence[Use], parameters: Parameters) -> str:
    command = model.step.command
    assert command is not None
    commands = [use.step.command for use in uses if use.step.command]
    if command.fed_by:
        fed = [
            _Value(u.run, u.step.event.session, c.fed_by)
            for u, c in zip(uses, commands, strict=True)
            if c.fed_by
        ]
        line = f"{_piecewise(fed, parameters) or command.fed_by} | {line}"
    feeds = _usual([command.feeds for command in commands])
    line += f" | {feeds}" if feeds else ""
    if command.heredoc:
        bodies = {
            use.run: use.step.command.heredoc for use in uses if use.step.command and use.step.command.heredoc
        }
        body = _usual(list(bodies.values())) or parameters.placeholder("input", bodies, is_text=True)
        is_expanded = "$" in body and not re.search(
            "<<-? ?['\"]", str(model.step.event.payload.get("command"))
        )
        line += f" <<{'EOF' if is_expanded else repr('EOF')}\n{body.rstrip()}\nEOF"
    elif sum(other.in_background for other in commands) > len(commands) / 2:
        line += " &"
    if setup := _usual([command.setup for command in commands]):
        line = f"{setup} && {line}"
    folders = {use.run: use.step.path for use in uses if use.step.path and is_inside(use.step.path)}
    folder = _usual([use.step.path if is_inside(use.step.path) else "" for use in uses])
    if not folder and len(folders) > _CONSTANT_SHARE * len({use.run for use in uses}):
        folder = parameters.placeholder("folder", folders)
    if folder:
        folder = f'"{folder}"' if " " in folder else folder
        line = f"(cd {folder} && {line}" + ("\n)" if command.heredoc else ")")
    return line


def _usual(texts: list[str]) -> str:
    text, count = Counter(texts).most_common(1)[0]
    return text if count > len(texts) / 2 else ""


def _written(slot: Slot, values: list[_Value], key: str, parameters: Parameters) -> str:
    if not slot.value:
        return ""
    name = slot.name.rstrip("'")
    plain = [value._replace(text=unquote(value.text)) for value in values]
    texts = [value.text for value in plain]
    is_endpoint = bool(re.search(r" [A-Z]{3,}\b", key)) and "/" in slot.value and name.startswith("#")
    is_prose = name in phrases.PROSE_FLAGS
    if name in phrases.CODE_FLAGS or (not is_prose and _is_code(slot.value)):
        return _code(values, parameters)
    label = (
        name_for_argument(key, int(name[1:]), texts) if name.startswith("#") else name_for_flag(name, texts)
    )
    if key == "git checkout -b" and name in ("-b", "-B", "-c"):
        label = "branch"
    if name == "-o" and key.endswith(BUILDS_BINARY) and _constant(plain) is None:
        return parameters.placeholder("binary", {0: "/tmp/build"})
    is_reference = label in phrases.NUMBER_NAMES.values() or label.endswith("-id")
    constant = _constant(plain)
    is_reference = is_reference or (label in ("branch", "head") and "/" in (constant or ""))
    if constant is not None and not is_reference and not is_endpoint and not _UNSET.search(constant):
        return next(value.text for value in reversed(values) if unquote(value.text) == constant)
    if check_of(key) and _PICK.match(f" {name} x"):
        return parameters.placeholder("package", {value.run: value.text for value in plain})
    if embedded := parameters.embedded_in({value.run: value.text for value in values}):
        return embedded
    has_parts = is_endpoint or (re.search(r"[:=@\s]", unquote(slot.value)) and name_by_look(texts) != "files")
    is_stamped = is_prose and all(
        re.fullmatch(r"[\w:() ]+ v?\d[\w.-]*", text) and "." in text for text in texts
    )
    if has_parts and (is_stamped or not is_prose) and (template := _piecewise(values, parameters)):
        return template
    is_quoted = sum(value.text[0] in "\"'" for value in values) > len(values) / 2
    is_text = is_prose or (is_quoted and any(" " in text for text in texts))
    placeholder = parameters.placeholder(label, {value.run: value.text for value in plain}, is_text=is_text)
    return f'"{placeholder}"' if is_text or is_quoted else placeholder


def _is_code(value: str) -> bool:
    return value[0] in "\"'" and re.search(r"(?<!\$)\{.*\}", value, re.DOTALL) is not None and len(value) > 80


def _constant(values: Sequence[_Value]) -> str | None:
    sessions: dict[str, set[str]] = defaultdict(set)
    for value in values:
        sessions[value.text].add(value.session)
    usual = max(sessions, key=lambda text: len(sessions[text]))
    seen, total = len(sessions[usual]), len({value.session for value in values})
    if len(sessions) == 1:
        return (
            usual
            if seen >= MIN_SESSIONS or not re.search(r"\d|\s" if seen > 1 else r"[\d\s/]", usual)
            else None
        )
    if usual in _WHOLE_PROJECT and seen > 1:
        return usual
    runner_up = sorted(map(len, sessions.values()))[-2]
    is_dominant = seen >= max(MIN_SESSIONS, _DOMINANT_SHARE * total, 2 * runner_up)
    return usual if is_dominant and not re.fullmatch(r"v?\d+\.[\d.]+", usual) else None


def _piecewise(values: list[_Value], parameters: Parameters) -> str:
    """For values with a fixed frame, such as URLs: a parameter for each piece that varies."""
    frames: dict[tuple[str, ...], list[tuple[_Value, list[str]]]] = defaultdict(list)
    for value in [value for value in values if "$" not in value.text] or values:
        pieces = _SEPARATORS.split(value.text)
        frames[(*pieces[1::2], *(str(piece.isdigit()) for piece in pieces[::2] if "/" in value.text))].append(
            (value, pieces)
        )
    found = max(frames.values(), key=len)
    if len(found) < sum(map(len, frames.values())) * (0.5 if "/" not in found[0][0].text else 0):
        return ""
    columns = [
        [value._replace(text=pieces[place]) for value, pieces in found] for place in range(len(found[0][1]))
    ]
    constants = [column[0].text if place % 2 else _constant(column) for place, column in enumerate(columns)]
    if not any(constants[::2]) or sum(text is None for text in constants) > max(3, len(constants) // 4):
        return ""
    written = []
    for place, (column, text) in enumerate(zip(columns, constants, strict=True)):
        before = (constants[place - 2] or "") if place >= 2 else ""
        texts = [value.text for value in column]
        is_number = all(text.isdigit() for text in texts)
        is_reference = is_number and before.isalpha() and constants[place - 1] == "/" and before.endswith("s")
        if text is None or is_reference or _UNSET.search(text):
            name = name_for_number(before) if is_reference else name_by_look(texts)
            name = name or _name_after(before, constants[place - 1] if place else "")
            name = name or ("secret" if text and "REDACTED" in text else "number" if is_number else "value")
            text = parameters.placeholder(name, {value.run: value.text for value in column})
        written.append(text)
    return "".join(written)


def _name_after(word: str, separator: str | None) -> str:
    if separator and re.fullmatch(r"""\\?["']: ?\\?["']?""", separator):  # a field of JSON
        return word
    if separator == ":":
        return "port" if word in ("localhost", "127.0.0.1", "") else "tag"
    if separator not in ("/", "="):
        return ""
    return word.removesuffix("s") if re.fullmatch(r"[A-Za-z_-]+", word) else "name"


def _code(values: list[_Value], parameters: Parameters) -> str:
    """A query or filter that is rewritten each time: the most typical one, with its ids as parameters.

    Of the typical ones, that which lists most ids serves the later steps best.
    """
    tokens = [frozenset(re.findall(r"[A-Za-z_]{2,}", _IDENTIFIER.sub(r"\2", value.text))) for value in values]
    sizes = Counter(value.session for value in values)
    fits = [
        sum(jaccard(one, other) / sizes[v.session] for other, v in zip(tokens, values, strict=True))
        for one in tokens
    ]
    best = max(
        range(len(values)),
        key=lambda place: (
            "…" not in values[place].text,
            fits[place] >= _NEARLY_TYPICAL * max(fits) and 1 + len(re.findall(r"\bid\b", values[place].text)),
            round(fits[place], 1),
            -len(values[place].text),
        ),
    )

    def replaced(match: re.Match[str]) -> str:
        seen = {
            value.run: found[4]
            for value in values
            for found in _IDENTIFIER.finditer(value.text)
            if found[2] == match[2]
        }
        is_number = match[2] == "number" and match[1]
        name = name_for_number(match[1]).replace("-id", "-number") if is_number else match[2]
        return match[0].removesuffix(match[4]) + parameters.placeholder(name, seen)

    lines = _IDENTIFIER.sub(replaced, values[best].text).split("\n")
    # A call that was repeated under numbered aliases, once for each id, is shown once.
    shapes = [re.sub(r"\d+", "", line) if "<" in line else str(place) for place, line in enumerate(lines)]
    text = "\n".join(line for place, line in enumerate(lines) if shapes[place] not in shapes[:place])
    return re.sub(
        r"\[(REDACTED|EMAIL)\]",
        lambda m: parameters.placeholder("secret" if m[1] == "REDACTED" else "email", {0: m[0]}),
        text,
    )


def _tool_call(uses: Sequence[Use], parameters: Parameters) -> str:
    values: dict[str, list[_Value]] = defaultdict(list)
    for use in uses:
        arguments = use.step.event.payload.get("input")
        for name, value in arguments.items() if isinstance(arguments, dict) else ():
            values[name].append(
                _Value(use.run, use.step.event.session, json.dumps(value, ensure_ascii=False))
            )
    written = []
    for name, found in values.items():
        if len(found) > len(uses) / 2:
            text = _constant(found) or _tool_parameter(name, found, parameters)
            written.append(f"{json.dumps(name)}: {text}")
    return f"{uses[0].step.key} {{{', '.join(written)}}}"


def _tool_parameter(name: str, values: list[_Value], parameters: Parameters) -> str:
    if not values[-1].text.startswith('"'):
        return parameters.placeholder(name, {value.run: value.text for value in values}, is_json=True)
    texts = {value.run: unquote(value.text).replace("\\n", "\n") for value in values}
    return f'"{parameters.placeholder(name, texts, is_text=True)}"'
