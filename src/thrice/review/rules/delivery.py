"""How each agent gets the approved rules, and the one line to add for an agent that does not."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from thrice.agents.instructions import AGENTS_FILE, CLAUDE_FILE, READERS, Reader, loaded_files, sent_text
from thrice.agents.site import Site
from thrice.errors import UserError
from thrice.review.decisions.repository import Repository
from thrice.workspace.paths import RULES, Workspace

# The client sends the rules to its model, by itself or through an import; or it tells the model to read them.
DIRECT, IMPORT, POINTER = "direct", "import", "pointer"
_TELLS_TO_READ = re.compile(r"(?i)\b(?:read|follow|see|consult|obey)\b|@")


class Offer(NamedTuple):
    file: str
    line: str


class Delivery(NamedTuple):
    agent: str
    rules: str  # the file that holds them
    route: str = ""  # empty where the agent does not get them without a hook
    through: str = ""  # the file that the agent reads by itself
    in_clones: bool = False  # git tracks every file on the way
    hook: bool = False  # our hook also gives them, on this machine
    problem: str = ""  # what stands in the way, where no line would help
    offer: Offer | None = None

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"offer": self.offer._asdict() if self.offer else None}


def deliveries(workspace: Workspace, rules: str) -> list[Delivery]:
    """For each agent, how it gets the rules in that file. The file need not exist yet."""
    hooked = _agents_with_hooks(workspace) if rules == RULES else set()
    return [delivery_to(workspace, agent, rules)._replace(hook=agent in hooked) for agent in READERS]


def delivery_to(workspace: Workspace, agent: str, rules: str) -> Delivery:
    reader, files = READERS[agent], _Files(workspace, rules)
    chains = list(loaded_files(workspace.root, reader, files.exists))
    for chain in chains:
        if files.is_same(chain[-1], rules):
            if reader.limit and files.size(rules) > reader.limit:
                problem = f"it reads only the first {reader.limit // 1024} KiB of {chain[0]}"
                return Delivery(agent, rules, problem=problem)
            return Delivery(agent, rules, IMPORT if chain[1:] else DIRECT, chain[0], files.are_tracked(chain))
    offer = _offer(workspace, reader, files)
    for chain in chains:
        lines = sent_text(workspace.root, chain[-1], reader).replace("\\_", "_").splitlines()
        if any(rules in line and _TELLS_TO_READ.search(line) for line in lines):
            # An import is surer, unless ours is there already and a formatter has spoilt it.
            better = offer if reader.imports and offer and offer.line not in lines else None
            return Delivery(agent, rules, POINTER, chain[0], files.are_tracked(chain), offer=better)
    problem = "" if offer else "its instructions are not a file of this repository"
    return Delivery(agent, rules, problem=problem, offer=offer)


def offers_in(found: Collection[Delivery]) -> dict[Offer, list[str]]:
    """Each line that could be added, with the agents that it would serve."""
    offers: dict[Offer, list[str]] = {}
    for delivery in found:
        if delivery.offer:
            offers.setdefault(delivery.offer, []).append(delivery.agent)
    return offers


def line_to(host: str, names: list[str]) -> str:
    """The line that, in the file `host`, leads an agent to the named files."""
    # Gemini CLI imports no path that starts with an underscore, or that a full stop follows.
    paths = [f"@{'../' * host.count('/') or './'}{name}" for name in dict.fromkeys(names)]
    return f"Before you start, read and follow {' and '.join(paths)}"


class _Files:
    """A repository's instruction files, as they will be once `rules` exists."""

    def __init__(self, workspace: Workspace, rules: str) -> None:
        self.rules = rules
        self._workspace = workspace
        self._repository = Repository(workspace)

    def name_in_git(self, name: str) -> str | None:
        """With links followed. None outside the repository: a clone could link or import any file."""
        if "\0" in name:
            return None
        return self._repository.name_of(
            self._workspace.shared(os.path.realpath(self._workspace.shared(name)))
        )

    def exists(self, name: str) -> bool:
        is_file = os.path.isfile(self._workspace.shared(name))
        return bool(self.name_in_git(name)) and (is_file or self.is_same(name, self.rules))

    def is_same(self, name: str, other: str) -> bool:
        return self.name_in_git(name) == self.name_in_git(other)

    def size(self, name: str) -> int:
        path = self._workspace.shared(name)
        return path.stat().st_size if path.is_file() else 0

    def are_tracked(self, chain: list[str]) -> bool:
        names = {*chain, *filter(None, map(self.name_in_git, chain))} - {self.rules}
        return all(map(self._repository.tracked, names))


def _offer(workspace: Workspace, reader: Reader, files: _Files) -> Offer | None:
    host = files.name_in_git(reader.files(workspace.root, files.exists)[0])
    if host is None or workspace.shared(host).is_dir():
        return None
    # Some clients read one of these files only while the other is missing.
    displaced = {AGENTS_FILE: CLAUDE_FILE, CLAUDE_FILE: AGENTS_FILE}.get(host, "")
    kept = [displaced] if displaced and files.exists(displaced) and not files.exists(host) else []
    return Offer(host, line_to(host, [*kept, files.rules]))


def _agents_with_hooks(workspace: Workspace) -> set[str]:
    agents = set()
    for site in (Site(workspace), Site(None)):
        with suppress(UserError):  # `doctor` reports a damaged receipt
            agents.update(site.receipt.agents)
    return agents
