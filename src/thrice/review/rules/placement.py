"""Chooses the file that a rule goes to: the one that the project's agents already load."""

from typing import NamedTuple

from thrice.agents.instructions import AGENTS_FILE, CLAUDE_FILE, CLAUDE_FILES
from thrice.review.rules.delivery import InstructionFiles, Offer, agents_in_use, deliveries, line_to
from thrice.workspace.paths import RULES, Workspace

_CLAUDE_RULE = ".claude/rules/learned.md"  # loaded beside the usual files, where a tool writes those


class Placement(NamedTuple):
    file: str
    first: Offer | None = None  # what keeps a new AGENTS.md from displacing a file that is loaded


def placement_for(workspace: Workspace, form: str = "") -> Placement:
    """`form` is "rules" or "agents" where the person has chosen."""
    files = InstructionFiles(workspace, AGENTS_FILE)
    if form == "agents":
        return _in_agents_file(files)
    if form == "rules" or files.is_on_disk(RULES):
        return Placement(RULES)
    names = (AGENTS_FILE, *CLAUDE_FILES, *files.displaced_by(AGENTS_FILE))
    present = list(filter(files.is_on_disk, dict.fromkeys(names)))
    usable = [
        name
        for name in present or (AGENTS_FILE, CLAUDE_FILE)
        if files.is_writable(name) and (files.name_in_git(name) or "").endswith(".md")
    ]
    used = agents_in_use(workspace)
    usable = usable or [*[_CLAUDE_RULE] * ("claude" in used and files.is_writable(_CLAUDE_RULE)), RULES]
    best = max(usable, key=lambda name: _merit(workspace, files, name, used))
    return Placement(files.name_in_git(best) or best)


def _merit(workspace: Workspace, files: InstructionFiles, name: str, used: list[str]) -> tuple[int, ...]:
    """A file that the team gets comes first; then what reaches the person's agents, then anyone's."""
    reached = [delivery for delivery in deliveries(workspace, name) if delivery.route or delivery.hook]
    return (
        not files.repository.is_ignored(files.name_in_git(name) or name),
        sum(delivery.agent in used for delivery in reached),
        len(reached),
        sum(bool(delivery.copies) for delivery in reached),
    )


def _in_agents_file(files: InstructionFiles) -> Placement:
    displaced = [] if files.is_on_disk(AGENTS_FILE) else files.displaced_by(AGENTS_FILE)
    if not displaced:
        return Placement(AGENTS_FILE)
    if files.can_link_to(displaced[0]):
        return Placement(displaced[0], Offer(AGENTS_FILE, "", displaced[0]))
    return Placement(AGENTS_FILE, Offer(AGENTS_FILE, line_to(AGENTS_FILE, displaced[:1])))
