"""Tags, however they were written down."""

import re

_SEPARATORS = re.compile(r"[,;\[\]\"'\\]|(?<![^\W_])#+")


def parse_tags(value: object) -> tuple[str, ...]:
    """Reads a list, a list written as JSON, "a, b" or "#a #b". "Team Standard" becomes "team-standard"."""
    items = value if isinstance(value, list | tuple) else [value]
    parts = (part for item in items if item is not None for part in _SEPARATORS.split(str(item)))
    tags = ("-".join(part.lower().replace("_", " ").split()) for part in parts)
    return tuple(dict.fromkeys(tag for tag in tags if tag))
