"""What a step's key says about it: how much it is worth knowing, and what it risks."""

import re
from enum import Enum
from functools import cache

from thrice.mining import knowledge
from thrice.text.looking import LOOKING
from thrice.text.words import words_of

EDIT_CODE = "edit"
USE_SKILL = "skill"
STOP = "kill"  # the symbol of every way to stop a process
LOCALLY = " localhost"  # ends the key of a call to the project's own server
BUILDS_BINARY = " -o"  # ends the key of a build whose product is then run
STAGE_MARK = " #"  # in a symbol, what comes between a key and the word that tells its stages apart
_SKILL_SCRIPT = re.compile(r"(?:.*/)?\.\w+/(?:.*/)?(?:skills|plugins)/")  # a skill's own business


class Role(Enum):
    LOOKING = "looking"
    EDIT = "edit"  # of code, which comes before nearly everything
    FILLER = "filler"
    FLOW = "flow"
    QUERY = "query"
    DOCUMENT = "document"  # an edit of one recurring file, such as a changelog
    SKILL = "skill"  # loading one
    COMMON = "common"
    SPECIFIC = "specific"


# How much of a step an agent would have to find out, were it not written down.
_WEIGHTS = {
    Role.FLOW: 0.25,
    Role.QUERY: 0.5,
    Role.DOCUMENT: 0.5,
    Role.COMMON: 0.6,
    Role.SKILL: 0.8,
    Role.SPECIFIC: 1.0,
}


def key_of(symbol: str) -> str:
    return symbol.partition(STAGE_MARK)[0]


@cache
def key_words(key: str) -> list[str]:
    """The words of a key, with task names such as `db:reset` and `browser_click` taken apart."""
    if key.startswith("mcp__"):
        key = key.rpartition("__")[2]
    return words_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key_of(key)))


@cache
def role_of(key: str) -> Role:
    parts = key_of(key).split()
    if not parts:
        return Role.LOOKING
    if parts[0] == EDIT_CODE:
        return Role.DOCUMENT if len(parts) > 1 else Role.EDIT
    if parts[0] == USE_SKILL:
        return Role.SKILL
    if _SKILL_SCRIPT.match(parts[0]):
        return Role.LOOKING
    for length in range(len(parts), 0, -1):
        prefix = " ".join(parts[:length])
        for role, listed in (
            (Role.LOOKING, LOOKING),
            (Role.FLOW, knowledge.FLOW),
            (Role.FILLER, knowledge.FILLER),
            (Role.COMMON, knowledge.COMMON),
        ):
            if prefix in listed:
                return role
    if key.startswith("mcp__"):
        server = key_words(key.split("__")[1])
        if knowledge.INCIDENTAL_TOOLS.intersection(key_words(key)) or knowledge.INCIDENTAL_SERVERS & {
            *server
        }:
            return Role.LOOKING
        return Role.SPECIFIC if knowledge.QUERIES.isdisjoint(key_words(key)) else Role.QUERY
    is_task = len(parts) > 2 and parts[-2] == "run" and parts[0] not in knowledge.SERVICES
    is_query = "GET" in parts or (len(parts) > 1 and parts[-1] in knowledge.QUERIES and not is_task)
    return Role.QUERY if is_query else Role.SPECIFIC


@cache
def weight_of(key: str) -> float:
    return _WEIGHTS[Role.FLOW] if key in knowledge.HANDING_IN else _WEIGHTS.get(role_of(key), 0.0)


def is_own(key: str) -> bool:
    """Whether it is a command of the project's own, and none that any agent runs unprompted."""
    return role_of(key) is Role.SPECIFIC and key not in knowledge.HANDING_IN


@cache
def check_of(key: str) -> str:
    """The kind of check that a step is (format, lint, typecheck, test, build or check), or ""."""
    if role_of(key) not in (Role.COMMON, Role.SPECIFIC) or key.startswith("mcp__") or risk_of(key):
        return ""
    if key.split()[0] in ("docker", "podman", *knowledge.HTTP_CLIENTS, *knowledge.SERVICES):
        return ""
    if key.endswith(BUILDS_BINARY):
        return ""
    names = [re.sub(r".*/|\.\w+$", "", part) for part in reversed(key_of(key).split())]
    pieces = [piece for name in names for piece in (name.lower(), *name.split(":"), *key_words(name))]
    kinds = [knowledge.CHECK_OF_WORD[piece] for piece in pieces if piece in knowledge.CHECK_OF_WORD]
    if kinds[:1] == ["check"] and key == "cargo check":
        return "typecheck"
    return next((kind for kind in kinds if kind != "check"), kinds[0] if kinds else "")


@cache
def risk_of(key: str) -> str:
    """One of "publishes", "deletes" and "irreversible", or ""."""
    if role_of(key) in (Role.LOOKING, Role.QUERY, Role.EDIT, Role.DOCUMENT) or key.startswith("git stash"):
        return ""
    words = set(key_words(key))
    if words & knowledge.DELETES or key in ("git clean", "git restore", "git branch -d"):
        return "deletes"
    is_remote = key.startswith("mcp__") or key.split()[0] in knowledge.SERVICES
    if words & knowledge.PUBLISHES or (is_remote and words & knowledge.REMOTE_WRITES):
        return "publishes"
    return "irreversible" if words & knowledge.IRREVERSIBLE else ""
