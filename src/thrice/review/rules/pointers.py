"""Adds the lines that lead an agent to the approved rules, and to a CLAUDE.md that AGENTS.md displaces."""

from collections.abc import Collection

from thrice.agents.instructions import AGENTS_FILE, CLAUDE_FILE, CODEX_LIMIT, READERS
from thrice.review.decisions.lines import Lines
from thrice.review.decisions.transaction import Transaction, deciding
from thrice.review.record.approved_items import everything_kept
from thrice.review.rules.delivery import Offer, delivery_to, line_to
from thrice.review.rules.rule_bullets import rule_file
from thrice.text import join_words
from thrice.workspace.decisions import Decision
from thrice.workspace.paths import RULES, Workspace


def files_with_rules(workspace: Workspace) -> list[str]:
    """The files that hold approved rules. A person may have written _shared/rules.md by hand."""
    files = {rule_file(kept.skill) for kept in everything_kept(workspace) if kept.state == "rule"} | {RULES}
    return sorted(file for file in files if workspace.shared(file).is_file())


def deliver_rules(
    workspace: Workspace, agents: Collection[str], files: Collection[str], *, message: str = ""
) -> tuple[list[Offer], str]:
    """Leads the agents to the rules in those files. Gives the lines added, and their commit, if any."""
    # It decides no draft, so DECISIONS.md gets no line; the journal still rolls a failure back.
    step = Decision(ts="", action="delivered", name="rules", who="")
    with deciding(workspace), Transaction(workspace, step, message=message) as change:
        added = [offer for rules in files for offer in add_pointers(change, rules, agents)]
        if not change.has_staged():
            return added, ""
        change.commit(f"Point {join_words(list(dict.fromkeys(offer.file for offer in added)))} to the rules")
        return added, change.repository.head()


def add_pointers(change: Transaction, rules: str, agents: Collection[str]) -> list[Offer]:
    """One line may serve several agents, so each is looked at again after the one before."""
    added = []
    for agent in filter(agents.__contains__, READERS):
        offer = delivery_to(change.workspace, agent, rules).offer
        if offer and offer not in added:
            _add(change, offer)
            added.append(offer)
    return added


def keep_claude_file_read(change: Transaction, rules: str) -> list[str]:
    """Starts a new AGENTS.md with a line to the CLAUDE.md that it displaces, and gives the notes to show."""
    shared = change.workspace.shared
    if rules != AGENTS_FILE or shared(AGENTS_FILE).exists() or not shared(CLAUDE_FILE).is_file():
        return []
    line = line_to(AGENTS_FILE, [CLAUDE_FILE])
    change.write(shared(AGENTS_FILE), f"{line}\n".encode())
    return [
        f"{AGENTS_FILE} is new, and pi and OpenCode 1 now read it in place of {CLAUDE_FILE}.",
        f"So it starts with: {line}",
    ]


def _add(change: Transaction, offer: Offer) -> None:
    path = change.workspace.shared(offer.file)
    is_private = change.repository.is_ignored(offer.file)  # asking for the line was agreeing to that
    if not is_private and not change.has_saved(path):
        change.require_committed(path)
    content = Lines.of(path.read_bytes() if path.exists() else b"")
    if len(content.encode()) + len(offer.line) + 4 > CODEX_LIMIT and path.name.startswith("AGENTS"):
        content.lines[:0] = [offer.line, ""]
    else:
        content.lines.extend(["", offer.line] if content.lines and content.lines[-1] else [offer.line])
    change.write(path, content.encode())
    if not is_private:
        change.stage(path)
