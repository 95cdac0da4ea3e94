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
    share_lessons: bool | None = None  # with neither, the person shares lessons one by one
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


def load_settings(workspace: Workspace) -> Settings:
    text = read_optional(workspace.shared(SETTINGS))
    if not text:
        return Settings()
    from thrice.workspace.settings_text import settings_in  # slow to import

    given = settings_in(text, Settings._fields)
    defaults = Settings()._asdict()
    return Settings(
        **{key: _checked(key, given[key], defaults[key]) for key in defaults if given.get(key) is not None}
    )


def parse_switch(value: object) -> bool | None:
    return _SWITCHES.get(str(value).strip().lower())


def _checked(key: str, value: Any, default: object) -> Any:
    text = str(value).strip()
    if default is None or isinstance(default, bool):
        if parse_switch(value) is None:
            raise _invalid(key, "true or false")
        return parse_switch(value)
    if isinstance(default, int):
        low, high = _RANGES.get(key, _DEFAULT_RANGE)
        if not re.fullmatch(r"[0-9]{1,9}(\.0+)?", text) or not low <= float(text) <= high:
            raise _invalid(key, f"a whole number from {low} to {high}")
        return int(float(text))
    if isinstance(default, tuple):
        return tuple(_checked_pattern(key, item) for item in value)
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
