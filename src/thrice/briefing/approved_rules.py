"""The approved rules of a repository: the bullets of _shared/rules.md."""

from thrice.review.checks.content import rule_text
from thrice.review.decisions.unfinished import unfinished_lines
from thrice.review.record.approved_items import RULE_RECORDS
from thrice.text.markdown import bullets_in
from thrice.workspace.files import read_optional
from thrice.workspace.paths import RULES, Workspace
from thrice.workspace.skills import skills_in


def approved_rules(workspace: Workspace) -> list[str]:
    path = workspace.shared(RULES)
    if not path.resolve().is_relative_to(workspace.root.resolve()):
        return []  # a cloned repository could link it to any file
    undecided = bullets_in("\n".join(unfinished_lines(workspace)))
    return [rule for rule in bullets_in(read_optional(path)) if rule not in undecided]


def rules_as_approved(workspace: Workspace) -> list[str]:
    """Also those in files that agents load by themselves, which a lesson should not repeat."""
    return list(map(rule_text, skills_in(workspace.shared(RULE_RECORDS))))


def agents_sent_the_rules(workspace: Workspace) -> set[str]:
    """Those whose client sends that file by itself, so that the start hook must not."""
    if not workspace.shared(RULES).is_file():
        return set()
    from thrice.agents.instructions import READERS
    from thrice.review.rules.delivery import InstructionFiles  # slow to import

    files = InstructionFiles(workspace, RULES)
    return {agent for agent, reader in READERS.items() if files.sent_chains(reader)}
