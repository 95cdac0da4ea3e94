"""An approved rule is one bullet in a file that agents read."""

from thrice.review.checks.content import rule_text
from thrice.review.decisions.lines import Lines
from thrice.review.decisions.transaction import Transaction
from thrice.workspace.paths import RULES
from thrice.workspace.skills import Skill

RULE_FILES = {"rules": RULES, "agents": "AGENTS.md"}
_AGENTS_HEADING = "## Learned rules"


def rule_file(record: Skill) -> str:
    """The file that an approved rule was added to, or "" for a skill."""
    return record.field("added_to") if record.field("added_to") in RULE_FILES.values() else ""


def add_rule(change: Transaction, rule: Skill, file: str) -> None:
    path = change.workspace.shared(file)
    if file == RULES:
        change.merge_by_union(path)
        heading = "" if path.exists() else "# Rules"
    else:
        heading = _AGENTS_HEADING
    change.add_line(path, f"- {rule_text(rule)}", heading)


def remove_rule(change: Transaction, record: Skill) -> bool:
    """Says whether the bullet was still there, as approved."""
    path = change.workspace.shared(rule_file(record)).resolve()
    if not path.is_file():
        return False
    change.require_committed(path)
    content = Lines.of(path.read_bytes())
    if not content.drop(f"- {rule_text(record)}"):
        return False
    if content.lines[-3:] == ["", _AGENTS_HEADING, ""]:
        del content.lines[-3:]
    change.write(path, content.encode())
    change.stage(path)
    return True
