"""Takes a skill or rule out of use, keeping its files and history."""

from itertools import count
from pathlib import Path

from thrice.errors import UserError
from thrice.model.candidates import RETIRED as RETIRED_STATE
from thrice.review.checks.content import rule_text
from thrice.review.decisions.commit_message import Summary
from thrice.review.decisions.decision_line import decision_on
from thrice.review.decisions.transaction import Outcome, Transaction, deciding
from thrice.review.queue.drafts import files_in
from thrice.review.record.approved_items import find_kept
from thrice.review.rules.rule_bullets import remove_rule
from thrice.review.rules.rule_lines import rule_file
from thrice.workspace.paths import RETIRED, Workspace
from thrice.workspace.redaction import redactor_for
from thrice.workspace.skills import RETIRED_SKILL_FILE, SKILL_FILE, Skill


def retire_skill(workspace: Workspace, name: str, reason: str = "", *, message: str = "") -> Outcome:
    with deciding(workspace):
        skill, state = find_kept(workspace, name)
        if state == "retired":
            raise UserError(f"{name} is already retired.", hint=f"Run `thrice log {name}` to see when.")
        if state == "update":
            raise UserError(
                f"{name} is a change to a file.", hint=f"Run `thrice undo {name}` to take it back."
            )
        decision = decision_on(skill, "retired", redactor_for(workspace)(reason))
        with Transaction(workspace, decision, message=message) as change:
            change.require_committed(skill.folder)
            change.afterwards(None, RETIRED_STATE)
            what = skill.field("description")
            if state == "rule":
                what = _take_rule_out(change, skill, reason)
            change.unlink(name)
            folder = _free_folder(workspace.shared(RETIRED), name)
            change.move(skill.folder, folder)
            for path in files_in(folder):
                if path.name == SKILL_FILE or path == folder / skill.file.name:
                    change.rename_skill_file(path, RETIRED_SKILL_FILE)
            why = decision.reason.strip().partition("\n")[0]
            return change.conclude(Summary("Retire", state, decision.name, what, why), folder)


def _take_rule_out(change: Transaction, record: Skill, reason: str) -> str:
    """Gives the rule as it was approved, since a later wording may be in a file that git ignores."""
    if not remove_rule(change, record):
        gone = f"thrice cannot find this rule in {rule_file(record)}, or in any other file that agents load."
        if not reason:
            raise UserError(
                gone, hint="If it is still there, remove it and commit. Then run this with `--reason`."
            )
        change.note(gone)
    return rule_text(record)


def _free_folder(parent: Path, name: str) -> Path:
    """A skill of the same name may have been retired before."""
    folders = (parent / (name if number == 1 else f"{name}.{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())
