"""YAML and frontmatter, within limits that keep a hostile file from costing time or memory."""

import re
from typing import Any

import yaml

from thrice.errors import UserError

MAX_YAML_CHARACTERS = 1_000_000
MAX_DEPTH = 50
MAX_ALIASES = 100
MAX_NODES = 100_000

_FRONTMATTER = re.compile(
    r"\A\s*(?:<!--(?:(?!-->).)*+-->\s*)*+---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE
)
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load_mapping(text: str, name: str) -> dict[str, Any]:
    """Parses YAML that should hold keys and values. `name` says where it came from, in errors."""
    try:
        _check_limits(text)
        value = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" on line {mark.line + 1} of the YAML" if mark else ""
        # Only the problem is quoted: the full message repeats the line, which may hold a secret.
        problem = getattr(error, "problem", None) or getattr(error, "reason", None) or error
        raise UserError(
            f"{name} is not valid YAML{place}: {problem}.",
            hint="Correct it; quote any value that holds a colon.",
        ) from None
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise UserError(f"{name} does not hold keys and values.", hint="Write one `key: value` on each line.")
    return {str(key): item for key, item in value.items()}


def split_frontmatter(text: str, name: str) -> tuple[dict[str, Any] | None, str]:
    """The frontmatter, or None when there is none, and the body. It may follow an HTML comment."""
    match = _FRONTMATTER.match(text)
    if match is None:
        return None, text
    return load_mapping(match[1], name), text[match.end() :]


def dump_mapping(values: dict[str, Any]) -> str:
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True, width=1_000_000)


def join_frontmatter(values: dict[str, Any], body: str) -> str:
    return f"---\n{dump_mapping(values)}---\n{body}"


def _check_limits(text: str) -> None:
    if len(text) > MAX_YAML_CHARACTERS:
        raise ValueError(f"it is over {MAX_YAML_CHARACTERS:,} characters")
    aliases = nodes = 0
    open_nodes: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = nodes - before
        elif isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in open_nodes):
                raise ValueError("an alias refers to itself")
            aliases += 1
            nodes += sizes.get(event.anchor, 1)
        nodes += 1
        if len(open_nodes) > MAX_DEPTH:
            raise ValueError(f"it nests more than {MAX_DEPTH} deep")
        if aliases > MAX_ALIASES or nodes > MAX_NODES:
            raise ValueError(f"it has over {MAX_ALIASES} aliases, or expands to over {MAX_NODES:,} values")
