"""Tags, however they were written down."""

import re

_SEPARATORS = re.compile(r"[,;\[\]\"']")


def parse_tags(value: object) -> tuple[str, ...]:
    """Reads a list, a list written as JSON, or "a, b". "Team Standard" becomes "team-standard"."""
    if isinstance(value, str) and value.startswith("[") and "\\" in value:
        value = _unescaped(value)
    items = value if isinstance(value, list | tuple) else [value]
    parts = (part for item in items if item is not None for part in _SEPARATORS.split(str(item)))
    tags = ("-".join(part.lower().replace("_", " ").replace("#", " ").split()) for part in parts)
    return tuple(dict.fromkeys(tag for tag in tags if tag))


def _unescaped(text: str) -> object:
    from thrice.workspace.jsonlines import parse_json  # rarely needed, and slow to import

    try:
        return parse_json(text.encode(errors="replace"))
    except ValueError:
        return text
