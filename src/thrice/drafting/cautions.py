"""The "Watch out" and "Safety" sections: what kept failing, and what cannot be taken back."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from thrice.drafting import phrases
from thrice.drafting.markdown import code
from thrice.mining.knowledge import FORCING_FLAGS
from thrice.mining.repairs import Repair
from thrice.mining.steps.errors import BLIP, RED
from thrice.mining.steps.roles import check_of, risk_of
from thrice.model.candidates import PlanStep
from thrice.text import count, join_words, one_line

_MAX_WARNINGS = 4
_MAX_FORM = 90
_MAX_COMPARED = 3
_PIECE = re.compile(r"(?:\w+: )?\"[^\" ]*\"|[\w.-]+|.")


def warnings_for(repairs: Sequence[Repair], numbers: dict[str, int]) -> list[str]:
    """One line for each failure that was mended the same way in at least two sessions."""
    groups: dict[tuple[str, str], list[Repair]] = defaultdict(list)
    for repair in repairs:
        if repair.is_trap:
            groups["form", repair.error_class].append(repair)
        elif not BLIP.search(repair.error):
            for key in dict.fromkeys(step.key for step in repair.helpers if _could_mend(step.key, repair)):
                groups[repair.failed.symbol, key].append(repair)
    failures = Counter(repair.failed.symbol for repair in repairs)
    warnings = []
    for (kind, key), found in sorted(groups.items(), key=lambda item: -_sessions(item[1])):
        if _sessions(found) < 2:
            continue
        if kind == "form":
            warnings.append(f"{misuse_sentence(found)} ({count(_sessions(found), 'session')}).")
        elif len(found) >= failures[kind] / 4:
            helper = Counter(step.text for r in found for step in r.helpers if step.key == key).most_common(
                1
            )[0]
            error, times = Counter(repair.error for repair in found).most_common(1)[0]
            cause = f" with {code(error)}" if times > 1 and error and not check_of(kind) else ""
            remedy = code(helper[0] if helper[1] > 1 else key)
            seen = count(_sessions(found), "session")
            warnings.append(f"If step {numbers[kind]} fails{cause}, run {remedy} and try again ({seen}).")
    return warnings[:_MAX_WARNINGS]


def misuse_sentence(repairs: Sequence[Repair]) -> str:
    repair = typical(repairs)
    if flag := blamed_flag(repair):
        return f"{code(repair.failed.key)} does not take {code(flag)}: it failed with {code(repair.error)}"
    if inner := inner_change(repairs):
        return f"{inner[1]}: it failed with {code(repair.error)}"
    wrong, right = contrast(repairs)
    return f"{code(wrong)} failed with {code(repair.error)}; {code(right)} worked"


def inner_change(repairs: Sequence[Repair]) -> tuple[str, str] | None:
    """For a mistake deep inside a long argument, such as a query: a title, and the least that cured it."""
    return min(
        filter(None, map(_inner_change, repairs[-_MAX_COMPARED:])),
        key=lambda found: len(found[1]),
        default=None,
    )


def _inner_change(repair: Repair) -> tuple[str, str] | None:
    if len(repair.failed.text) <= _MAX_FORM or repair.failed.key != repair.worked.key:
        return None
    before, after = (_PIECE.findall(one_line(step.text, 2000)) for step in (repair.failed, repair.worked))
    opcodes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    changes = [
        ("".join(before[i:j]).strip(), "".join(after[k:m]).strip())
        for tag, i, j, k, m in opcodes
        if tag != "equal"
    ]
    old, new = next((change for change in changes if any(change)), ("", ""))
    if not old or len(old + new) > _MAX_FORM or not repair.failed.command:
        return None
    tool = " ".join(
        takewhile(lambda word: re.fullmatch(r"[a-z][\w-]*", word), repair.failed.command.words[:3])
    )
    if new:
        return f"Use {new} in {tool}", f"In {code(tool)}, write {code(new)} and not {code(old)}"
    return f"Run {tool} without {re.sub('[0-9]', '', old)}", f"Leave {code(old)} out of {code(tool)}"


def blamed_flag(repair: Repair) -> str:
    """The flag that the error names, and that the working form dropped."""
    removed = repair.change[0]
    return next(
        (word for word in removed if word.startswith("-") and word.partition("=")[0] in repair.error), ""
    )


def typical(repairs: Sequence[Repair]) -> Repair:
    """The repair that made the commonest change, in the fewest words."""
    changes = Counter(repair.change for repair in repairs)
    forms = Counter(repair.failed.text for repair in repairs)
    return max(
        repairs,
        key=lambda r: (
            changes[r.change],
            forms[r.failed.text],
            -sum(map(len, r.change)),
            -len(r.failed.text),
        ),
    )


def contrast(repairs: Sequence[Repair]) -> tuple[str, str]:
    """The failing and the working form, cut down to where they differ when they are long."""
    repair = typical(repairs)
    forms = []
    for step in (repair.failed, repair.worked):
        setting = (
            [f"cd {step.path or '<repository root>'}"] if repair.failed.path != repair.worked.path else []
        )
        setting += [step.command.setup] if step.command and step.command.setup else []
        text = re.sub(
            r"(?<![\w.:=-])\d{2,}(?![\w.-])", "<n>", one_line(" && ".join([*setting, step.text]), 2000)
        )
        forms.append(text.split())
    if max(len(" ".join(form)) for form in forms) <= _MAX_FORM:
        return " ".join(forms[0]), " ".join(forms[1])
    opcodes = SequenceMatcher(None, forms[0], forms[1], autojunk=False).get_opcodes()
    changed = next((opcode for opcode in opcodes if opcode[0] != "equal"), None)
    spans = [changed[1:3], changed[3:5]] if changed else [(0, 0), (0, 0)]
    wrong, right = (_around(form, *span) for form, span in zip(forms, spans, strict=True))
    return wrong, right


def safety_for(steps: Sequence[PlanStep]) -> list[str]:
    numbers: dict[str, list[str]] = defaultdict(list)
    for number, step in enumerate(steps, 1):
        if not step.command:
            continue
        words = set(step.command.split())
        is_forced = (not FORCING_FLAGS.isdisjoint(words) and not check_of(step.key)) or (
            step.key == "git push" and "-f" in words
        )
        is_destructive = re.search(
            r"(?i)\b(?:drop|truncate) (?:table|database|schema)|\bdelete from\b|\brm -|down (?:-v|--volumes)",
            step.command,
        )
        for risk in {
            risk_of(step.key),
            "deletes" if is_destructive else "",
            "irreversible" if is_forced else "",
        } - {""}:
            numbers[risk].append(f"{number} ({code(step.key)})")
    return [
        f"Step{'s' * (len(found) > 1)} {join_words(found)} {wording['many' if len(found) > 1 else 'one']}."
        " Ask the user to confirm first."
        for risk, wording in phrases.RISKS.items()
        if (found := numbers.get(risk))
    ]


def _could_mend(key: str, repair: Repair) -> bool:
    """A failing check is mended by its own fixer, and not by whichever check ran next."""
    if not check_of(repair.failed.key):
        return not check_of(key) or "fix" in key or check_of(key) == "format"
    if check_of(key):
        return key.startswith(repair.failed.symbol) and bool(re.search("fix|write|update", key))
    return not repair.edited and not RED.search(repair.failed.output)


def _around(words: list[str], start: int, end: int) -> str:
    first, last = max(start - 1, 0), min(max(end, start + 1) + 2, start + 6)
    opening = [*words[:3], "…"] if first > 3 else words[:first]
    return " ".join(
        [*opening, *(one_line(word, 70) for word in words[first:last]), *["…"] * (last < len(words))]
    )


def _sessions(repairs: Sequence[Repair]) -> int:
    return len({repair.failed.event.session for repair in repairs})
