"""A repository's settings: the `key: value` lines of config/BUDGET.md. Other keys are left alone."""

import re
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.workspace.files import read_optional
from thrice.workspace.paths import SETTINGS, Workspace


class Settings(NamedTuple):
    pattern_detection: bool = True
    window_hours: int = 72
    routine_days: int = 90
    trap_days: int = 30
    rejection_days: int = 90
    unused_days: int = 60
    top: int = 3
    max_pending: int = 10
    ranking: str = "value"
    model: str = "sonnet"
    max_turns: int = 25
    share_lessons: bool = True
    context_budget: int = 2000
    profile: str = ""
    redact: tuple[str, ...] = ()
    explanations: bool = True


_RANGES = {"window_hours": (48, 80), "context_budget": (200, 10_000)}
_DEFAULT_RANGE = (1, 36_500)
_CHOICES = {"ranking": ("value", "score")}
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True} | dict.fromkeys(
    ("false", "no", "off", "0"), False
)
_COMMENT = re.compile(r"(?s)<!--.*?-->")
# A `key: value` line, perhaps a bullet or in backticks. With no value, the list below it is its value.
_BODY_LINE = re.compile(
    r"(?m)^[ \t]*(?:[-*+] +)?`?(?P<key>[\w-]+)`? *:[ \t]*"
    r"(?P<value>(?:\n+[ \t]*- .*)+|.*?(?=`?[ \t]*$))"
)


def load_settings(workspace: Workspace) -> Settings:
    text = read_optional(workspace.shared(SETTINGS))
    if not text:
        return Settings()
    given = _given_in(text)
    defaults = Settings()._asdict()
    return Settings(
        **{key: _checked(key, given[key], defaults[key]) for key in defaults if given.get(key) is not None}
    )


def _given_in(text: str) -> dict[str, Any]:
    """The frontmatter's values, over those in the rest of the file. Every `redact` pattern is kept."""
    from thrice.workspace.yamltext import load_mapping, split_frontmatter  # slow to import

    frontmatter, body = split_frontmatter(text, SETTINGS)
    if frontmatter is None and text.lstrip().startswith("---"):
        raise UserError(f"The frontmatter of {SETTINGS} never ends.", hint="Close it with a line of `---`.")
    found = [
        item
        for line in _BODY_LINE.finditer(_COMMENT.sub("", body))
        if _is_setting(line["key"], line["value"])
        for item in load_mapping(f"{line['key']}: {line['value']}", SETTINGS).items()
    ]
    given: dict[str, Any] = {}
    for written, value in [*found, *(frontmatter or {}).items()]:
        if value is not None:
            key = _key(written)
            given[key] = [*given.get(key, []), *_listed(value)] if key == "redact" else value
    return given


def _is_setting(written: str, value: str) -> bool:
    """Prose also starts lines with "Model:" or "top:", so a plain word must look like YAML to count."""
    key = _key(written)
    is_plain_word = "_" not in key and key != "redact"
    looks_like_yaml = written == key and len(value.partition(" #")[0].split()) == 1
    return key in Settings._fields and (looks_like_yaml or not is_plain_word)


def _key(written: str) -> str:
    return written.strip().lower().replace("-", "_")


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def parse_switch(value: object) -> bool | None:
    return _SWITCHES.get(str(value).strip().lower())


def _checked(key: str, value: object, default: object) -> Any:
    text = str(value).strip()
    if isinstance(default, bool):
        if parse_switch(value) is None:
            raise _invalid(key, "true or false")
        return parse_switch(value)
    if isinstance(default, int):
        low, high = _RANGES.get(key, _DEFAULT_RANGE)
        if not re.fullmatch(r"[0-9]{1,9}(\.0+)?", text) or not low <= float(text) <= high:
            raise _invalid(key, f"a whole number from {low} to {high}")
        return int(float(text))
    if isinstance(default, tuple):
        return tuple(_checked_pattern(key, item) for item in _listed(value))
    if key in _CHOICES:
        if text.lower() not in _CHOICES[key]:
            raise _invalid(key, " or ".join(_CHOICES[key]))
        return text.lower()
    if isinstance(value, dict | list):
        raise _invalid(key, "one word")
    return text


def _checked_pattern(key: str, pattern: object) -> str:
    try:
        if isinstance(pattern, str) and not re.compile(pattern).fullmatch(""):
            return pattern
    except re.error as error:
        raise _invalid(key, f"a list of regular expressions ({error.msg})") from None
    raise _invalid(key, "a list of regular expressions, none of which matches empty text")


def _invalid(key: str, wanted: str) -> UserError:
    return UserError(f"`{key}` in {SETTINGS} must be {wanted}.", hint="Correct that line, or remove it.")
