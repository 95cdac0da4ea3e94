"""Finds the safety warnings that a rewrite has lost, and adds those that its new commands need."""

import re
from collections import defaultdict
from collections.abc import Iterator

from thrice.drafting.cautions import safety_for
from thrice.mining.steps.shell import Command
from thrice.mining.steps.vocabulary import Vocabulary
from thrice.mining.words import content_stems
from thrice.model.candidates import PlanStep
from thrice.polishing.claims import CODE, COMMAND, claims_in, commands_in
from thrice.review.numbered_steps import NO_RISK
from thrice.text import one_line

_SECTION = re.compile(r"^##[ \t]+Safety[ \t]*\n(.*?)(?=^#{1,2}[ \t]|\Z)", re.I | re.M | re.S)
_OURS = re.compile(r"Steps? \d+ \(`")  # as the template words them
_ASKS = re.compile(
    r"(?i)\b(?:ask(?:s|ing|ed)?\b|confirm|approv|permission|go-ahead|consent|check with|agree|sign-off"
    r"|'s ok|user (?:has )?(?:says|said|request|tells|told|wants))"
)
_REFERS_BACK = re.compile(r"(?i)\b(?:it|these|them|those|either|both|above)\b")
_ALL_CLEAR = re.compile(
    r"(?im)^(?:[-*] )?(?:None|Nothing|No step)\b(?!.*\b(?:must|may|without|until)\b).*\n?"
)
# A command that is spoken of and not ordered: "before `git push`", "never run `git push`".
_MENTION = re.compile(
    r"(?i)\b(?:before|after|when(?:ever)?|never|not|don't|instead of)"
    r"(?: (?:you|any|every|each|a|the|run|running|use|using)){0,3} `[^`\n]+`"
)
_OTHER_WORDS = {"creat": "open", "post": "reply", "pr": "pull", "rm": "delete remove"}  # by stem
_WAIVES = re.compile(r"(?i)\b(?:without|no need (?:to|for)|not|never|don't|no) (?:ask|confirm|approv|permi)")
_FORBIDS = re.compile(r"(?i)\b(?:never|not|don't)\b.*\bwithout\b")
_STEP_NUMBERS = re.compile(r"(?i)\bsteps? ((?:\d|\([^)]*\)|and|to|[ ,–-])+)")
_STEP = re.compile(r"(?:#+ )?(\d+)\. ")


def warnings_in(text: str) -> list[str]:
    section = _SECTION.search(text)
    items = re.split(r"(?m)^[-*] |\n\n", section[1]) if section else []
    return [" ".join(item.split()) for item in items if item.strip()]


def with_safety_section(body: str) -> str:
    """A writer with nothing to warn of may leave the section out."""
    return body if _SECTION.search(f"{body}\n") else f"{body.rstrip()}\n\n## Safety\n\n{NO_RISK}\n"


def with_new_warnings(text: str, earlier: list[str]) -> str:
    """Adds the template's warning for each risky step that never had one. A lost one stays lost."""
    section, steps = _SECTION.search(text), _steps_by_line(text)
    if not section:
        return text
    warned = _warned_keys(earlier)
    added = [
        f"- {warning.replace('Step 1 ', f'Step {steps[line]} ', 1)}\n"
        for key, (line, command) in _unwarned(text, warned, is_rule=False).items()
        if key not in warned and line in steps
        for warning in safety_for([PlanStep("", command, key=key)])
    ]
    if not added:
        return text
    kept = _ALL_CLEAR.sub("", section[1]).strip()
    items = "".join([f"{kept}\n" * bool(kept), *added])
    rest = text[section.end() :]
    return f"{text[: section.start(1)]}\n{items}" + (rest and f"\n{rest}")


def lost_warnings(text: str, earlier: list[str], *, is_rule: bool) -> Iterator[tuple[int, str]]:
    """Each loss, with its line. `earlier` are the warnings that stood before. A rule carries its own."""
    for key, (line, _) in _unwarned(text, _warned_keys(earlier), is_rule=is_rule).items():
        place = "the rule" if is_rule else "Safety"
        yield line, f"`{key}` needs its safety warning: {place} must name it, and say to ask first"
    kept = set(content_stems(" ".join(_stated(text, is_rule=is_rule))))
    for warning in earlier:
        words = set(content_stems(warning))
        is_own = not _OURS.match(warning) and not _ALL_CLEAR.match(warning)
        if is_own and len(words & kept) < len(words) / 2:
            yield 0, f'a safety warning is lost: "{one_line(warning, 120)}"'


def _stated(text: str, *, is_rule: bool) -> list[str]:
    return [" ".join(re.split(r"(?im)^## +Rule", text)[-1].split())] if is_rule else warnings_in(text)


def _warned_keys(earlier: list[str]) -> set[str]:
    return {key for warning in earlier if _OURS.match(warning) for key in re.findall("`([^`]+)`", warning)}


def _unwarned(text: str, warned: set[str], *, is_rule: bool) -> dict[str, tuple[int, str]]:
    """The risky commands that the text does not say to ask about, each with its first line and its words."""
    stated = _stated(text, is_rule=is_rule)
    asking = " ".join(filter(_asks_first, stated))
    if _REFERS_BACK.search(asking) and not re.search(r"[`\d]", asking):  # "Ask before any of these."
        asking = " ".join(stated)
    steps, words = _steps_by_line(text), set(content_stems(asking))
    return {
        key: uses[0]
        for key, uses in _risky_lines(_MENTION.sub("", text), warned, steps, is_rule=is_rule).items()
        if words.isdisjoint(_names_of(key))
        and _step_numbers(asking).isdisjoint(steps.get(n) for n, _ in uses)
    }


def _risky_lines(
    text: str, warned: set[str], steps: dict[int, str], *, is_rule: bool
) -> dict[str, list[tuple[int, str]]]:
    """Where each risky command stands that is a step, or that had a warning."""
    found, named = defaultdict(list), set()
    vocabulary = Vocabulary([])
    for claim in claims_in(text):
        for command in (commands_in(claim.text) or []) if claim.kind == CODE else [claim]:
            key = vocabulary.read(Command(list(command.words))).key if command.kind == COMMAND else ""
            is_step = claim.kind == COMMAND or claim.line in steps
            named.add(key)
            if key and (is_step or key in warned) and safety_for([PlanStep("", command.text, key=key)]):
                found[key].append((claim.line, command.text))
    for key in sorted(warned - named):  # the step may now be told in words
        for number, line in enumerate(text.split("\n"), 1):
            if (number in steps and _tells(line, key)) or (is_rule and key in line):
                found[key].append((number, key))
    return found


def _steps_by_line(text: str) -> dict[int, str]:
    """For each line of a numbered step, that number."""
    steps, current = {}, ""
    for number, line in enumerate(text.split("\n"), 1):
        if started := _STEP.match(line):
            current = started[1]
        elif line.startswith("##"):
            current = ""
        if current:
            steps[number] = current
    return steps


def _stems_of(key: str) -> set[str]:
    """The words that tell a command from its program's others."""
    return set(content_stems(re.split(" |__", key)[-1])) or set(content_stems(key))


def _names_of(key: str) -> set[str]:
    """The words by which a warning may name a command: "opening the PR" names `gh pr create`."""
    return _with_other_words(_stems_of(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key)) | _stems_of(key))


def _tells(line: str, key: str) -> bool:
    """Whether a step says in words all that the command does: "fetch the comments" does not post them."""
    action = key.rpartition("__")[2] if "__" in key else key.partition(" ")[2].removeprefix("api ") or key
    words = set(content_stems(line))
    stems = content_stems(action) or content_stems(key)
    return all(words & _with_other_words({stem}) for stem in stems)


def _with_other_words(stems: set[str]) -> set[str]:
    return stems.union(*(content_stems(_OTHER_WORDS.get(stem, "")) for stem in stems))


def _asks_first(warning: str) -> bool:
    sentences = re.split(r"(?<=[.;]) ", warning)
    return any(_ASKS.search(part if _FORBIDS.search(part) else _WAIVES.sub("", part)) for part in sentences)


def _step_numbers(text: str) -> set[str]:
    listed = re.sub(r"\([^)]*\)", "", " ".join(_STEP_NUMBERS.findall(text)))
    spans = re.findall(r"(\d{1,3})(?: ?(?:–|-|to) ?(\d{1,3}))?", listed)
    return {str(number) for first, last in spans for number in range(int(first), int(last or first) + 1)}
