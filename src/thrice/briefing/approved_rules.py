"""The approved rules of a repository: the bullets of _shared/rules.md."""

from thrice.review.decisions.unfinished import unfinished_lines
from thrice.text.markdown import bullets_in
from thrice.workspace.files import read_optional
from thrice.workspace.paths import RULES, Workspace


def approved_rules(workspace: Workspace) -> list[str]:
    path = workspace.shared(RULES)
    if not path.resolve().is_relative_to(workspace.root.resolve()):
        return []  # a cloned repository could link it to any file
    undecided = bullets_in("\n".join(unfinished_lines(workspace)))
    return [rule for rule in bullets_in(read_optional(path)) if rule not in undecided]
