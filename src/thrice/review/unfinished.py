"""Names a decision that has begun and not ended. `list` imports this: keep it light."""

import json

from thrice.review.personal import personal_workspace
from thrice.workspace.files import read_optional
from thrice.workspace.paths import Workspace

RECOVER_COMMAND = "thrice doctor --fix"
HOW_TO_RECOVER = f"Run `{RECOVER_COMMAND}` to complete it or roll it back."


def unfinished_decisions(workspace: Workspace) -> list[str]:
    """A sentence on each, in this repository or among the personal skills. It changes nothing."""
    places = dict.fromkeys(filter(None, (workspace, personal_workspace())))
    journals = [read_optional(place.state / "journal" / "journal.json") for place in places]
    return [f"A decision is unfinished ({_subject(journal)})." for journal in journals if journal]


def _subject(journal: str) -> str:
    try:
        _, action, name, *_ = json.loads(journal)["decision"]
    except (ValueError, KeyError, TypeError):
        return "its journal cannot be read"
    return f"{name} {action}"
