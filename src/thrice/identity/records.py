"""The values that the parts of this package pass to each other."""

from typing import NamedTuple

USES = "uses"
AVOIDS = "avoids"

STATED = "stated"  # remembered or imported
RELAYED = "agent"  # remembered by an agent in a repository, where its words stay
PROMPT = "prompt"  # typed to an agent
TOOL = "tool"  # a command that ran, or a file that changed

LANGUAGES = "languages"
PRIORITIES = "priority"  # a group, such as performance and readability
TOOLS = "tools"
TERMINOLOGY = "terminology"

_WEIGHTS = {STATED: 1.0, RELAYED: 1.0, TOOL: 0.75, PROMPT: 0.5}
EMPHATIC_TAGS = frozenset(("preference", "team-standard"))
_EMPHASIS = 1.5


class Term(NamedTuple):
    name: str
    category: str
    group: str  # the terms of one group are rivals


class Mention(NamedTuple):
    name: str
    stance: str
    details: tuple[str, ...] = ()  # what a language is for, a domain's words, or a learned name as written


class Memory(NamedTuple):
    content: str
    created_at: str
    tags: tuple[str, ...] = ()
    source: str = STATED
    key: str | None = None  # makes importing or scanning it again harmless
    id: int | None = None

    def as_json(self) -> dict[str, object]:
        shown = {name: getattr(self, name) for name in ("id", "content", "tags", "source", "created_at")}
        return shown | {"weight": weight_of(self.source, self.tags)}


class Pattern(NamedTuple):
    """All the evidence for one term, or all the evidence against it."""

    id: int
    name: str
    stance: str
    category: str
    group: str
    evidence: float  # the sum of its mentions' weights
    frequency: int
    weeks: int  # distinct weeks with a mention
    first_seen: str
    last_seen: str

    @property
    def key(self) -> tuple[str, str]:
        return self.name, self.stance

    @property
    def is_avoided(self) -> bool:
        return self.stance == AVOIDS


def weight_of(source: str, tags: tuple[str, ...]) -> float:
    return _WEIGHTS.get(source, 1.0) if EMPHATIC_TAGS.isdisjoint(tags) else _EMPHASIS
