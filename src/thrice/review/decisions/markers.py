"""Changes a SKILL.md between its draft and approved forms, leaving the person's own layout alone."""

import re
import textwrap
from typing import Any

from thrice.errors import UserError
from thrice.review.checks.content import RULE_SECTION
from thrice.workspace.skills import DRAFT_MARKS, SKILL_FILE
from thrice.workspace.yamltext import dump_mapping, join_frontmatter, split_frontmatter

_PARTS = re.compile(r"\A((?:\s*<!--.*?-->)*)\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?(.*)", re.S | re.M)
_METADATA_LINE = re.compile(r"^metadata:[ \t]*\n(?=([ \t]+))", re.M)


def loadable(text: str) -> str:
    """With the frontmatter first: most agents drop a skill that has anything above it."""
    frontmatter, body = _parts(text)
    return f"---\n{frontmatter}---\n{body}"


def as_approved(text: str, **metadata: object) -> str:
    return _with_metadata(text, {"status": "", "internal": "", "base_sha256": ""} | metadata)


def with_rule(text: str, wording: str) -> str:
    return RULE_SECTION.sub(
        lambda old: f"## Rule\n\n{wording}\n" + "\n" * (old.end() < len(text)), text, count=1
    )


def as_draft(text: str, **metadata: object) -> str:
    return _with_metadata(text, DRAFT_MARKS | {"added_to": ""} | metadata)


def _with_metadata(text: str, changes: dict[str, object]) -> str:
    """Sets keys under `metadata`. An empty value removes the key, also from the top, where Zeref puts it."""
    frontmatter, body = _parts(text)
    added = {key: value for key, value in changes.items() if value}
    values = _without(split_frontmatter(text, SKILL_FILE)[0] or {}, changes)
    values["metadata"] = added | _without(values.get("metadata") or {}, changes)
    if not values["metadata"]:
        del values["metadata"]

    # Editing the text keeps comments and quoting. It is used only if it says exactly the same.
    edited = re.sub(rf"(?m)^[ \t]*(?:{'|'.join(changes)}):.*\n", "", frontmatter)
    if added:
        edited = _METADATA_LINE.sub(
            lambda line: line[0] + textwrap.indent(dump_mapping(added), line[1]), edited
        )
    edited = f"---\n{edited}---\n{body}"
    try:
        if split_frontmatter(edited, SKILL_FILE)[0] == values:
            return edited
    except UserError:
        pass
    return join_frontmatter(values, body)


def _parts(text: str) -> tuple[str, str]:
    match = _PARTS.match(text)
    if match is None:
        raise UserError(f"{SKILL_FILE} has no frontmatter.", hint="Run `thrice validate` for details.")
    return match[2], f"{match[1].strip()}\n{match[3]}" if match[1] else match[3]


def _without(values: dict[str, Any], keys: dict[str, object]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in keys}
