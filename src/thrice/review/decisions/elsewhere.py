"""Approvals that this checkout does not hold: on another branch, in another worktree, or personal."""

from thrice.review.decisions.personal import personal_workspace
from thrice.review.decisions.repository import Repository
from thrice.workspace.decisions import parse_decisions, read_decisions, standing
from thrice.workspace.paths import Workspace


def approved_elsewhere(workspace: Workspace) -> set[str]:
    """Their cluster ids. An approval that only the reflog or a stash still has is not among them."""
    repository = Repository(workspace)
    options = ("-p", "-U0", "--format=", "--no-color", "--no-ext-diff", "--no-textconv", "--full-history")
    others = ("--ignore-missing", "--branches", "--remotes", "--not", "HEAD")
    patches = repository.git.attempt("log", *options, *others, "--", repository.decisions_file)[1]
    decisions = parse_decisions("\n".join(line[1:] for line in patches.split("\n") if line.startswith("+")))
    places = [*workspace.checkouts(), personal_workspace()]
    decisions += [decision for place in places if place for decision in read_decisions(place)]
    return {made.cluster_id for made in standing(sorted(set(decisions))) if made.action == "approved"}
