"""What makes one skill or draft valid, by the Agent Skills specification and by what agents load."""

import re

from thrice.review.queue.drafts import RULE, file_digest
from thrice.text import MAX_NAME_LENGTH, is_skill_name
from thrice.workspace.provenance import provenance_files
from thrice.workspace.skills import Skill

MAX_DESCRIPTION = 1024
_MAX_COMPATIBILITY = 500
_SPECIFIED_KEYS = "name description license compatibility metadata allowed-tools"
_CLIENT_KEYS = (
    "when_to_use arguments argument-hint model effort context agent hooks paths shell user-invocable"
    " disallowed-tools disable-model-invocation"
)
_ZEREF_KEYS = "trigger max_turns status provenance cluster_id"
_ANY_NAME = re.compile(r"[^\W_]+(?:-[^\W_]+)*")  # in any script
# skills/drafts is ours, Claude Code reserves `synced`, and Windows the names of its devices.
_RESERVED = re.compile(r"drafts|synced|con|prn|aux|nul|(?:com|lpt)\d")
_NO_BODY = "it has no instructions below the frontmatter"
RULE_SECTION = re.compile(r"^##[ \t]+Rule[ \t]*\n(.*?)(?=^#{1,2}[ \t]|\Z)", re.I | re.M | re.S)


def content_problems(skill: Skill) -> list[str]:
    if skill.problem:
        return [skill.problem.rstrip(".")]
    name, description = (skill.frontmatter.get(key) for key in ("name", "description"))
    problems = []
    if not isinstance(name, str) or not name:
        problems.append("`name` is missing, or is not text")
    elif not _ANY_NAME.fullmatch(name) or name != name.lower() or len(name) > MAX_NAME_LENGTH:
        problems.append(f"`name` must be lower-case words joined by hyphens, at most {MAX_NAME_LENGTH} long")
    elif _RESERVED.fullmatch(name):
        problems.append(f"the name `{name}` is reserved")
    if not isinstance(description, str) or not description.strip():
        problems.append("`description` is missing, or is not text")
    elif len(description) > MAX_DESCRIPTION:
        problems.append(f"`description` is over {MAX_DESCRIPTION:,} characters")
    if not isinstance(skill.frontmatter.get("metadata", {}), dict):
        problems.append("`metadata` must hold keys and values")
    compatibility = skill.frontmatter.get("compatibility", "")
    if isinstance(compatibility, dict | list) or len(str(compatibility)) > _MAX_COMPATIBILITY:
        problems.append(f"`compatibility` must be text of at most {_MAX_COMPATIBILITY} characters")
    return problems


def content_warnings(skill: Skill) -> list[str]:
    """What agents load all the same."""
    known = f"{_SPECIFIED_KEYS} {_CLIENT_KEYS} {_ZEREF_KEYS}".split()
    unknown = [key for key in skill.frontmatter if key not in known]
    warnings = [
        f"`{key}` is no key of the Agent Skills specification; put it under `metadata`" for key in unknown
    ]
    return warnings + [_NO_BODY] * (not skill.problem and not skill.body.strip())


def draft_problems(skill: Skill) -> list[str]:
    problems = content_problems(skill)
    if not problems and not is_skill_name(skill.frontmatter["name"]):
        problems.append("`name` must be written in a to z and digits, as it names a decision")
    if not skill.problem and not skill.body.strip():
        problems.append(_NO_BODY)
    if skill.field("kind") == RULE and not rule_text(skill):
        problems.append("its `## Rule` section is missing or empty")
    return problems


def provenance_problem(skill: Skill) -> str:
    """How the newest provenance file departs from the digest in the frontmatter."""
    recorded = skill.field("provenance_sha256")
    files = provenance_files(skill.folder)
    if recorded and not files:
        return "its PROVENANCE.md is missing"
    if recorded and file_digest(files[-1]) != recorded:
        return f"{files[-1].name} has changed: it does not match `provenance_sha256`"
    return ""


def rule_text(skill: Skill) -> str:
    """A rule draft's rule, on one line."""
    section = RULE_SECTION.search(skill.body)
    return " ".join(section[1].split()).removeprefix("- ") if section else ""
