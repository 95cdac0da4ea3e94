"""Finds the settings in config/BUDGET.md, which is a Markdown file that people write as they like.

A setting that protects something is never passed over: it is read, or its line is named in an error.
"""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import dropwhile, takewhile
from typing import Any

from thrice.errors import UserError
from thrice.text.markdown import without_code
from thrice.workspace.paths import SETTINGS
from thrice.workspace.yamltext import load_mapping, split_frontmatter

_REDACT = "redact"
_UNMISTAKABLE = (_REDACT, "share_lessons", "pattern_detection")  # no prose starts with one of these
_PROTECTIVE = (*_UNMISTAKABLE, "explanations", "profile")
_COMMENT = re.compile(r"(?s)(?P<span>`[^`\n]+`)|<!--.*?-->")
_BULLET = r"(?:[-*+•]|\d+[.)])[ \t]+(?:\[[xX]\] +)?"
# A key with its value or alone, perhaps as a bullet, a quotation, a heading or a table row, in any emphasis.
_KEY_LINE = re.compile(
    rf"[\s>|]*(?:{_BULLET}|##+ +|# +(?=\w+\s*$))?(?P<mark>[*_`\"']*)(?P<key>[a-zA-Z]+(?:[ _-][a-zA-Z]+)?)"
    r"(?P<closed>(?P=mark))?(?: *\([^)]*\))? *(?:[:=|](?(closed)|(?:(?P=mark))?)\s*(?P<value>.*?))?[\s|]*"
)
# Wherever on a line it stands, outside backticks, this was meant as a setting.
_MEANT = re.compile(
    r"(?i)(?<![a-z])(?:(?P<switch>share.lessons|pattern.detection)[\"'*]* *[:=：][* ]*(?:false|no|off)\W*$"
    r"|redact(?:ion|[_ ]patterns)?[\"'*]* *[:=：][* ]*(?:\[|$))"
)
_ITEM = re.compile(rf"[\s>]*{_BULLET}(.*)")
_FILLER = re.compile(r"[\s>]*(?:#(?!#+ ).*|(?:```|~~~)\w*)?")  # a blank line, a comment or a fence
_SECTION_END = re.compile(r"\s*(?:##+ .*|---|[\w-]+:(?: .*)?)?")


def settings_in(text: str, keys: Collection[str]) -> dict[str, Any]:
    """The frontmatter's values, over those in the rest of the file. Every `redact` pattern is kept."""
    frontmatter, body = split_frontmatter(text, SETTINGS)
    if frontmatter is None and text.lstrip().startswith("---"):
        raise UserError(f"The frontmatter of {SETTINGS} never ends.", hint="Close it with a line of `---`.")
    lines = _COMMENT.sub(lambda found: found["span"] or "\n" * found[0].count("\n"), text).split("\n")
    start = text.removesuffix(body).count("\n")
    above = [(_key(written), value) for written, value in (frontmatter or {}).items()]
    _require_read_by_yaml(lines[:start], [key for key, _ in above])
    given: dict[str, Any] = {}
    for key, value in [*_in_body(lines, start, keys), *above]:
        if value is not None:
            given[key] = [*given.get(key, []), *_listed(value)] if key == _REDACT else value
    return given


def _require_read_by_yaml(lines: list[str], unclaimed: list[str]) -> None:
    """YAML drops the first of two equal keys, and one inside another key is not ours to it."""
    for number, line in enumerate(lines, 1):
        found = _KEY_LINE.fullmatch(line)
        if found and found["value"] is not None and not line.lstrip().startswith("#"):
            if (key := _key(found["key"])) in unclaimed:
                unclaimed.remove(key)
                _require_spelling(key, number)
                _require_one_pattern(key, found["value"], number)
            elif key in _UNMISTAKABLE or (key in _PROTECTIVE and not line[0].isspace()):
                raise _unreadable(key, number)


def _in_body(lines: list[str], start: int, keys: Collection[str]) -> Iterator[tuple[str, Any]]:
    sharing: set[str] = set()
    for number, line in enumerate(lines[start:], start + 1):
        found = _KEY_LINE.fullmatch(line)
        if not (found and _key(found["key"]) in keys) and not _FILLER.fullmatch(line):
            _require_no_setting(line, number)
        if not found:
            continue
        key, value = _key(found["key"]), found["value"] or ""
        if found["mark"] and not found["closed"] and not re.search(r"[:=][*_`]", line):
            value = value.removesuffix(found["mark"])  # the mark goes round the value too
        _require_spelling(key, number)
        if key == _REDACT and (not value or value.startswith("# ")):
            yield from ((key, pattern) for pattern in _list_below(lines, number))
        elif key in keys and _is_setting(found["key"], value):
            _require_one_pattern(key, value, number)
            if key == _REDACT and _is_continued(line, "".join(lines[number : number + 1])):
                raise _unreadable(key, number + 1)
            if key == "share_lessons" and len(sharing := sharing | {value}) > 1:
                raise _unreadable(key, number)
            yield key, _value(key, value, number)


def _require_one_pattern(key: str, value: str, number: int) -> None:
    """YAML reads `aa, bb` as one pattern, which would match neither."""
    if key == _REDACT and re.match(r"[^'\"`\[#][^#]*, ", value):
        raise _unreadable(key, number)


def _require_no_setting(line: str, number: int) -> None:
    if meant := _MEANT.search(without_code(line)):
        raise _unreadable(_key(meant["switch"] or _REDACT), number)


def _is_continued(line: str, below: str) -> bool:
    """Whether the next line is a bullet that belongs to this one, and is no other setting."""
    other = _KEY_LINE.fullmatch(below)
    if not _ITEM.fullmatch(below) or (other and other["value"]):
        return False
    return not _ITEM.fullmatch(line) or len(below) - len(below.lstrip()) > len(line) - len(line.lstrip())


def _list_below(lines: list[str], number: int) -> Iterator[Any]:
    """The patterns under the `redact` on line `number`."""
    below = list(dropwhile(lambda line: _FILLER.fullmatch(line[1]), enumerate(lines[number:], number + 1)))
    block = list(takewhile(lambda line: _ITEM.fullmatch(line[1]) or _FILLER.fullmatch(line[1]), below))
    for place, line in block:
        if item := _ITEM.fullmatch(line):
            yield _value(_REDACT, item[1].strip(), place)
    for place, line in below[len(block) :][:1]:
        is_part_of_it = not block or line[0].isspace() or line[0] in "-*+" or lines[place - 2].strip()
        leads_in = not block and line.rstrip().endswith(":")
        if leads_in or (is_part_of_it and not _SECTION_END.fullmatch(line)):
            raise _unreadable(_REDACT, place)


def _value(key: str, text: str, number: int) -> Any:
    if spans := re.fullmatch(r"(`[^`]+`(?:[, ]+`[^`]+`)*)(?: +#.*)?", text):
        literal = re.findall("`([^`]+)`", spans[1])
        if key == _REDACT and not re.match(r"\[? *['\"]", literal[0]):
            return literal
        text = literal[0]
    try:
        value = load_mapping(f"value: {text}", SETTINGS).get("value")
    except UserError:
        raise _unreadable(key, number) from None
    # YAML takes the end of `order #\d+` for a comment, and `id: \d+` for a mapping.
    is_cut = key == _REDACT and text[0] not in "'\"[" and re.search(r"(?:^| )#\S|`", text)
    if key in _PROTECTIVE and (value is None or isinstance(value, dict) or is_cut):
        raise _unreadable(key, number)
    return value


def _is_setting(written: str, value: str) -> bool:
    """Prose also starts lines with "Model:" or "top:", so a plain word must look like YAML to count."""
    key, words = _key(written), value.partition(" #")[0].split()
    if key in _UNMISTAKABLE:
        return True
    if "_" in key and " " not in written:
        return bool(words)
    if key == "explanations":
        return len(words) == 1 or words[:1] == ["false"]
    return len(words) == 1 and written == key


def _require_spelling(key: str, number: int) -> None:
    if key not in _UNMISTAKABLE and (meant := get_close_matches(key, _UNMISTAKABLE, 1, 0.9)):
        raise _unreadable(meant[0], number)


def _key(written: str) -> str:
    return re.sub("[ -]", "_", written.strip().lower())


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _unreadable(key: str, number: int) -> UserError:
    """The line is not quoted, as it may hold the very text that is to be kept out."""
    example = f"{key}: ['PATTERN', 'PATTERN']" if key == _REDACT else f"{key}: VALUE"
    return UserError(
        f"Cannot read `{key}` on line {number} of {SETTINGS}.",
        hint=f"Write it once, on a line of its own, as `{example}`.",
    )
