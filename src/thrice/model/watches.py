"""A watch says how to see, in the log, that a rule was needed. It is patterns and globs, never code."""

from collections.abc import Callable

import msgspec

_SEPARATOR = ", "


class Then(msgspec.Struct, omit_defaults=True):
    """Either of these must follow an edit."""

    edit: list[str] = []
    command: str = ""


class Watch(msgspec.Struct, omit_defaults=True):
    """It has one of `command`, `edit` and `prompt`, or is empty."""

    command: str = ""
    unless: str = ""
    error: str = ""  # with none, the command is forbidden
    edit: list[str] = []
    new: bool = False  # only files that the edit creates
    then: Then = msgspec.field(default_factory=Then)
    prompt: str = ""

    def __bool__(self) -> bool:
        return bool(self.command or self.edit or self.prompt)

    @property
    def patterns(self) -> dict[str, str]:
        named = {"command": self.command, "unless": self.unless, "error": self.error, "prompt": self.prompt}
        return {key: value for key, value in (named | {"then": self.then.command}).items() if value}

    def as_metadata(self) -> dict[str, str]:
        """As it stands in a SKILL.md, whose metadata holds only text, and ends at any three hyphens."""
        fields = {key: pattern.replace("---", r"-\-\-") for key, pattern in self.patterns.items()}
        fields |= {"edit": _SEPARATOR.join(self.edit), "new": "true" * self.new}
        fields |= {"then_edit": _SEPARATOR.join(self.then.edit)}
        return {f"watch_{key}": value for key, value in fields.items() if value}

    @classmethod
    def from_metadata(cls, field: Callable[[str], str]) -> "Watch":
        def globs(key: str) -> list[str]:
            return [glob.strip() for glob in field(key).split(_SEPARATOR) if glob.strip()]

        return cls(
            command=field("watch_command"),
            unless=field("watch_unless"),
            error=field("watch_error"),
            edit=globs("watch_edit"),
            new=field("watch_new").lower() == "true",
            then=Then(globs("watch_then_edit"), field("watch_then")),
            prompt=field("watch_prompt"),
        )
