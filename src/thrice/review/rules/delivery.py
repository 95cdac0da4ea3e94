"""How each agent gets the approved rules, and the one line to add for an agent that does not."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from thrice.agents.clients import detected_clients
from thrice.agents.instructions import AGENTS_FILE, READERS, Reader, loaded_files, sent_text
from thrice.agents.site import Site
from thrice.errors import UserError
from thrice.review.decisions.lines import Lines
from thrice.review.decisions.marked_text import is_generated
from thrice.review.decisions.repository import Repository
from thrice.review.rules.rule_lines import bullets_in
from thrice.workspace.paths import RULES, Workspace

# The client sends the rules to its model, by itself or through an import; or it tells the model to read them.
DIRECT, IMPORT, POINTER = "direct", "import", "pointer"
_TELLS_TO_READ = re.compile(r"(?i)\b(?:read|follow|see|consult|obey)\b|@")


class Offer(NamedTuple):
    """A line to add to a file. With `link_to`, the file is first made, as a link to that one."""

    file: str
    line: str
    link_to: str = ""

    def as_json(self) -> dict[str, str]:
        return {"file": self.file, "line": self.line} | ({"link_to": self.link_to} if self.link_to else {})

    @property
    def changes(self) -> list[str]:
        link = [f"{self.file}, as a link to {self.link_to}"] * bool(self.link_to)
        return link + [f"to {self.link_to or self.file}: {self.line}"] * bool(self.line)


class Delivery(NamedTuple):
    agent: str
    rules: str  # the file that holds them
    route: str = ""  # empty where the agent does not get them without a hook
    through: str = ""  # the file that the agent reads by itself
    in_clones: bool = False  # git tracks every file on the way
    hook: bool = False  # our hook gives them where no file does, on this machine
    problem: str = ""  # what stands in the way, where no line would help
    offer: Offer | None = None
    copies: int = 0  # how often the client sends them

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"offer": self.offer.as_json() if self.offer else None}


class InstructionFiles:
    """A repository's instruction files, as they will be once `rules` exists."""

    def __init__(self, workspace: Workspace, rules: str) -> None:
        self.rules = rules
        self.repository = Repository(workspace)
        self._root = workspace.root

    def name_in_git(self, name: str) -> str | None:
        """With links followed. None outside the repository: a clone could link or import any file."""
        return (
            None
            if "\0" in name
            else self.repository.name_of(self._root / os.path.realpath(self._root / name))
        )

    def is_on_disk(self, name: str) -> bool:
        return bool(self.name_in_git(name)) and os.path.isfile(self._root / name)

    def exists(self, name: str) -> bool:
        return self.is_on_disk(name) or (bool(self.name_in_git(name)) and self.is_same(name, self.rules))

    def is_same(self, name: str, other: str) -> bool:
        return self.name_in_git(name) == self.name_in_git(other)

    def is_generated(self, name: str) -> bool:
        in_git = self.name_in_git(name)
        is_marked = in_git and self.repository.attribute(in_git, "linguist-generated") in ("set", "true")
        return bool(is_marked) or is_generated(Lines.at(self._root / name).lines)

    def is_wide(self, name: str) -> bool:
        """No client makes sense of UTF-16, which Windows PowerShell writes."""
        return self.is_on_disk(name) and Lines.at(self._root / name).encoding.startswith(("utf_16", "utf_32"))

    def is_writable(self, name: str) -> bool:
        return (
            self._is_the_projects(name) and not (self._root / name).is_dir() and not self.is_generated(name)
        )

    def _is_the_projects(self, name: str) -> bool:
        """Not a file of a submodule, or of an installed package that a committed link leads to."""
        real = self.name_in_git(name)
        if not real or any((self._root / folder / ".git").exists() for folder in Path(real).parents[:-1]):
            return False
        return real == name or not (self.repository.is_ignored(real) and self.repository.tracked(name))

    def displaced_by(self, name: str) -> list[str]:
        """The files that some client would stop reading if this one were made."""
        return [
            file
            for reader in READERS.values()
            for file in filter(self.is_on_disk, reader.files(self._root, self.is_on_disk))
            if file not in reader.files(self._root, lambda other: other == name or self.is_on_disk(other))
        ]

    def can_link_to(self, name: str) -> bool:
        """Whether git would commit a link to the file, and a clone could follow it."""
        has_links = os.name != "nt" and self.repository.git.attempt("config", "core.symlinks")[1] != "false"
        return has_links and not self.repository.is_ignored(self.name_in_git(name) or name)

    def sent_chains(self, reader: Reader) -> list[list[str]]:
        """Each way in which the client sends the rules."""
        chains = loaded_files(self._root, reader, self.exists)
        return [chain for chain in chains if self.is_same(chain[-1], self.rules)]

    def are_tracked(self, chain: list[str]) -> bool:
        names = {*chain, *filter(None, map(self.name_in_git, chain))}
        is_new = not os.path.exists(self._root / self.rules)
        return all(map(self.repository.tracked, names - ({self.rules} if is_new else set())))

    def rules_end(self) -> int:
        """How many bytes a client must read to get the last rule, or to get one that is added."""
        content = Lines.at(self._root / self.rules)
        ends = [bullet.lines.stop for bullet in bullets_in(self.rules, content.lines) if bullet.name]
        return len(content._replace(lines=content.lines[: max(ends, default=None)]).encode())


def deliveries(workspace: Workspace, rules: str) -> list[Delivery]:
    """For each agent, how it gets the rules in that file. The file need not exist yet."""
    hooked = agents_with_hooks(workspace) if rules == RULES else set()
    return [delivery_to(workspace, agent, rules)._replace(hook=agent in hooked) for agent in READERS]


def delivery_to(workspace: Workspace, agent: str, rules: str) -> Delivery:
    reader, files = READERS[agent], InstructionFiles(workspace, rules)
    chains, hosts = files.sent_chains(reader), reader.files(workspace.root, files.exists)
    if not hosts:
        return Delivery(agent, rules, problem="its settings exclude every file of instructions")
    if wide := next(filter(files.is_wide, chains[0] if chains else [rules, hosts[0]]), ""):
        return Delivery(agent, rules, problem=f"{wide} is not saved as UTF-8")
    if chains:
        chain, limit = chains[0], reader.limit(workspace.root)
        if limit is not None and files.rules_end() > limit:
            problem = f"it reads only the first {limit:,} bytes of {chain[0]}; move the rules up"
            return Delivery(agent, rules, problem=problem)
        route = IMPORT if chain[1:] else DIRECT
        return Delivery(agent, rules, route, chain[0], files.are_tracked(chain), copies=len(chains))
    host = hosts[0]
    offer = _offer(reader, files, host) if files.is_writable(host) else None
    for chain in loaded_files(workspace.root, reader, files.exists):
        lines = sent_text(workspace.root, chain[-1], reader).replace("\\_", "_").splitlines()
        if any(rules in line and _TELLS_TO_READ.search(line) for line in lines):
            # An import is surer, unless ours is there already and a formatter has spoilt it.
            better = offer if reader.imports and offer and offer.line not in lines else None
            return Delivery(agent, rules, POINTER, chain[0], files.are_tracked(chain), offer=better)
    if offer:
        return Delivery(agent, rules, offer=offer)
    if files.name_in_git(host) and files.is_generated(host):
        return Delivery(
            agent, rules, problem=f"another tool writes {host}; have it add: {line_to(host, [rules])}"
        )
    return Delivery(agent, rules, problem="its instructions are not a file of this repository")


def offers_in(found: Collection[Delivery]) -> dict[Offer, list[str]]:
    """Each line that could be added, with the agents that it would serve."""
    offers: dict[Offer, list[str]] = {}
    for delivery in found:
        if delivery.offer:
            offers.setdefault(delivery.offer, []).append(delivery.agent)
    return offers


def line_to(host: str, names: list[str], emphasis: str = "") -> str:
    """The line that, in the file `host`, leads an agent to the named files."""
    # Gemini CLI imports no path that starts with an underscore, or that a full stop follows.
    paths = [f"{emphasis}@{'../' * host.count('/') or './'}{name}{emphasis}" for name in dict.fromkeys(names)]
    return f"Before you start, read and follow {' and '.join(paths)}"


def agents_in_use(workspace: Workspace) -> list[str]:
    """Those that this machine shows signs of, or else all of them."""
    used = {*detected_clients(), *agents_with_hooks(workspace)}
    return [agent for agent in READERS if agent in used] or list(READERS)


def agents_with_hooks(workspace: Workspace) -> set[str]:
    agents = set()
    for site in (Site(workspace), Site(None)):
        with suppress(UserError):  # `doctor` reports a damaged receipt
            agents.update(site.receipt.agents)
    return agents


def _offer(reader: Reader, files: InstructionFiles, host: str) -> Offer:
    host = files.name_in_git(host) or host
    displaced = [] if files.exists(host) else files.displaced_by(host)[:1]
    if host == AGENTS_FILE and not files.exists(host):
        # Most clients that read it follow no import, so only a link has them send another file's text.
        other = displaced[0] if displaced else files.rules
        if other == files.rules != RULES and files.can_link_to(other):
            return Offer(host, "", other)
        if displaced and files.can_link_to(other) and files.is_writable(other):
            is_pointed = any(
                files.rules in line for line in Lines.at(files.repository.git.root / other).lines
            )
            return Offer(host, "" if is_pointed else line_to(other, [files.rules]), other)
    # Claude Code follows an import in bold. Copilot CLI does not, and would send the rules a second time.
    copilot = READERS["copilot"]
    is_shared = host in copilot.files(
        files.repository.git.root, lambda name: name == host or files.exists(name)
    )
    is_repeat = is_shared and reader is not READERS["gemini"] and bool(files.sent_chains(copilot))
    return Offer(host, line_to(host, [*displaced, files.rules], "**" * is_repeat))
