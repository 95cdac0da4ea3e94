"""Adds the line, or the link, that leads an agent to the approved rules."""

from collections.abc import Collection

from thrice.agents.instructions import READERS
from thrice.review.decisions.commit_message import Summary
from thrice.review.decisions.lines import Lines
from thrice.review.decisions.transaction import Commits, Transaction, deciding
from thrice.review.rules.approved import rules_in_force
from thrice.review.rules.delivery import Offer, delivery_to
from thrice.text import join_words
from thrice.workspace.decisions import Decision
from thrice.workspace.paths import RULES, Workspace


def files_with_rules(workspace: Workspace) -> list[str]:
    """The files that hold approved rules. A person may have written _shared/rules.md by hand."""
    files = {rule.file for rule in rules_in_force(workspace)} | {RULES}
    return sorted(file for file in files if workspace.shared(file).is_file())


def deliver_rules(
    workspace: Workspace, agents: Collection[str], files: Collection[str], *, message: str = ""
) -> tuple[list[Offer], Commits | None]:
    """Leads the agents to the rules in those files. Gives what was added, and its commit, if any."""
    # It decides no draft, so DECISIONS.md gets no line; the journal still rolls a failure back.
    step = Decision(ts="", action="delivered", name="rules", who="")
    with deciding(workspace), Transaction(workspace, step, message=message) as change:
        added = [offer for rules in files for offer in add_pointers(change, rules, agents)]
        if not change.has_staged():
            return added, None
        hosts = join_words(list(dict.fromkeys(offer.file for offer in added)))
        return added, change.commit(Summary("Point", "", f"{hosts} to the rules"))


def add_pointers(change: Transaction, rules: str, agents: Collection[str]) -> list[Offer]:
    """One line may serve several agents, so each is looked at again after the one before."""
    added = []
    for agent in filter(agents.__contains__, READERS):
        offer = delivery_to(change.workspace, agent, rules).offer
        if offer and offer not in added:
            add_offer(change, offer)
            added.append(offer)
    return added


def add_offer(change: Transaction, offer: Offer) -> None:
    workspace = change.workspace
    if offer.link_to:
        change.link_file(workspace.shared(offer.file), offer.link_to)
    if offer.line:
        path = workspace.shared(offer.file).resolve()
        is_private = change.repository.is_ignored(change.git_name(path))  # asking for the line was agreeing
        if not is_private:
            change.require_committed(path)
        content, limit = Lines.at(path), READERS["codex"].limit(workspace.root) or 0
        is_cut_off = len(content.encode()) + len(offer.line) + 4 > limit and offer.file.startswith("AGENTS")
        content.add_paragraph([offer.line], first=is_cut_off)
        change.write(path, content.encode(), offer.line)
        if not is_private:
            change.stage(path)
    for made in offer.changes:
        change.note(f"Added {made}")
