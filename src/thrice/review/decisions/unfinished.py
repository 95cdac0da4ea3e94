"""Names a decision that has begun and not ended. `list` imports this: keep it light."""

import json

from thrice.review.decisions.personal import personal_workspace
from thrice.workspace.files import read_optional
from thrice.workspace.paths import Workspace

RECOVER_COMMAND = "thrice doctor --fix"
HOW_TO_RECOVER = f"Run `{RECOVER_COMMAND}` to complete it or roll it back."


def unfinished_decisions(workspace: Workspace) -> list[str]:
    """A sentence on each, in this repository or among the personal skills. It changes nothing."""
    places = dict.fromkeys(filter(None, (workspace, personal_workspace())))
    journals = map(_journal_of, places)
    return [f"A decision is unfinished ({_subject(journal)})." for journal in journals if journal]


def unfinished_lines(workspace: Workspace) -> list[str]:
    """The lines that an unfinished decision has added to shared files, and that may yet be taken back."""
    try:
        saved = json.loads(_journal_of(workspace))["saved"]
        return [path["added_line"] for path in saved if path.get("added_line")]
    except (ValueError, KeyError, TypeError, AttributeError):
        return []


def _journal_of(workspace: Workspace) -> str:
    return read_optional(workspace.state / "journal" / "journal.json")


def _subject(journal: str) -> str:
    try:
        _, action, name, *_ = json.loads(journal)["decision"]
    except (ValueError, KeyError, TypeError):
        return "its journal cannot be read"
    return f"{name} {action}"
