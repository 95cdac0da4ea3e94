"""One learning. It stays a plain mapping, so that fields written by other tools survive."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import md5
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.text import one_line

Entry = dict[str, Any]

PATTERNS, MISTAKES, SUCCESSES = KINDS = ("patterns", "mistakes", "successes")
# A `source`: typed to an agent, found in CONTINUITY.md, or added by an agent. What the person adds has none.
TYPED, NOTED, FROM_AGENT = SOURCES = ("prompt", "continuity", "agent")
LEAST_SESSIONS = 2  # in which a fix must hold, to be offered or to become a solution
UNKNOWN_PROJECT = "unknown"
_SINGULAR = {"pattern": PATTERNS, "mistake": MISTAKES, "success": SUCCESSES}


class Project(NamedTuple):
    name: str
    path: str = ""  # with the home folder as ~; tells apart repositories of the same name

    @classmethod
    def at(cls, path: str) -> "Project":
        name = re.split(r"[/\\]", path.rstrip("/\\"))[-1].removesuffix(".git")
        return cls(name or UNKNOWN_PROJECT, path if name != path else "")

    def is_among(self, names: Iterable[str], paths: list[str]) -> bool:
        return self.path in paths if paths and self.path else self.name in names


def kind_named(text: str) -> str | None:
    name = text.strip().lower()
    return name if name in KINDS else _SINGULAR.get(name)


def parse_kind(text: str) -> str:
    if kind := kind_named(text):
        return kind
    given = one_line(text, 10_000)
    raise UserError(f"{given!r} is not a type of learning.", hint="Use patterns, mistakes or successes.")


def new_entry(description: str, project: Project, category: str, timestamp: str, **extra: Any) -> Entry:
    entry = {"description": description, "project": project.name, "category": category}
    extra["repositories"] = [project.path] if project.path else []
    return entry | {"timestamp": timestamp} | {key: value for key, value in extra.items() if value}


def is_entry(value: object) -> bool:
    text = value.get("description") if isinstance(value, dict) else None
    return isinstance(text, str) and bool(text.strip())


def is_learned(entry: Entry) -> bool:
    """Whether it is marked as coming from a scan or an agent, and not from the person."""
    return "fix" in entry or entry.get("source") in SOURCES


def is_shared(entry: Entry) -> bool:
    """Whether the person has agreed that any project may hear it.

    With no word on that, only an import is. Earlier releases stored a line of CONTINUITY.md just as they
    did one from `memory add`, so an entry that names its repository may be either.
    """
    is_import = not (is_learned(entry) or entry.get("repositories"))
    return entry.get("shared", entry.get("confirmed") or is_import) is True


def repositories_of(entry: Entry) -> list[str]:
    return strings(entry.get("repositories"))


def id_of(entry: Entry) -> str:
    """What `memory share` calls it."""
    return fingerprint(entry["description"])[:8]


def sessions_of(entry: Entry) -> int:
    sessions = entry.get("sessions")
    return sessions if isinstance(sessions, int) else 0


def last_seen(entry: Entry) -> str:
    return str(entry.get("last_seen") or entry.get("timestamp", ""))


def fingerprint(text: str) -> str:
    """MD5 of the text without its case, spacing, code marks or final stop."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("`", "").replace("’", "'")
    return md5(" ".join(plain.split()).rstrip(".! ").encode(), usedforsecurity=False).hexdigest()


def identities(entry: Entry) -> list[str]:
    """Its text's fingerprint and, for a fix, the key of its error, which other wordings of it share."""
    fix = entry.get("fix")
    return [fingerprint(entry["description"]), *([fix] if isinstance(fix, str) else [])]


def strings(value: object) -> list[str]:
    """A field that should be a list of text, however it was written."""
    items = value if isinstance(value, list) else [value]
    return [str(item) for item in items if isinstance(item, str | int | float) and item != ""]


def projects_of(entry: Entry) -> list[str]:
    names = [*strings(entry.get("project")), *strings(entry.get("projects"))]
    return list(dict.fromkeys(names)) or [UNKNOWN_PROJECT]


def absorb(kept: Entry, duplicate: Entry) -> None:
    """Remembers who else saw a learning and when, and any field that only the duplicate has."""
    projects = list(dict.fromkeys(projects_of(kept) + projects_of(duplicate)))
    shared = kept.get("shared", is_shared(kept) or is_shared(duplicate))
    if len(projects) > 1:
        kept["projects"] = projects
    for key in ("repositories", "stack", "traps"):
        known = strings(kept.get(key))
        if added := [item for item in strings(duplicate.get(key)) if item not in known]:
            kept[key] = known + added
    if last_seen(duplicate) > last_seen(kept) and "fix" not in kept and duplicate.get("source") != NOTED:
        kept["last_seen"] = last_seen(duplicate)
    for key, value in duplicate.items():
        if key not in ("source", "fix", "shared"):  # these are about the duplicate's own origin
            kept.setdefault(key, value)
    if shared != is_shared(kept):
        kept["shared"] = shared
    elif not shared and not is_learned(kept) and duplicate.get("source") == NOTED:
        kept["source"] = NOTED  # an earlier release read it there too
