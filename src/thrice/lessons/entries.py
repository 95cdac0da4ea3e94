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
TYPED = "prompt"  # the `source` of an instruction that was typed to an agent
LEAST_SESSIONS = 2  # in which a mined fix must hold
UNKNOWN_PROJECT = "unknown"
_SINGULAR = {"pattern": PATTERNS, "mistake": MISTAKES, "success": SUCCESSES}
_PROHIBITION = re.compile(r"(?i)\W*(?:(?:no|please)\W+)*(?:(?:never|don.?t|do not|avoid|stop)\b|不要|禁止)")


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


def is_prohibition(text: str) -> bool:
    return _PROHIBITION.match(text) is not None


def doubt_about(entry: Entry) -> str:
    """Why no agent is told this learning unasked, or "". Only what was mined has to earn trust."""
    if entry.get("confirmed"):
        return ""
    is_unproven = "fix" in entry and sessions_of(entry) < LEAST_SESSIONS
    return str(entry.get("doubt") or ("not seen to hold in two sessions" if is_unproven else ""))


def sessions_of(entry: Entry) -> int:
    sessions = entry.get("sessions")
    return sessions if isinstance(sessions, int) else 0


def is_local(entry: Entry) -> bool:
    """An instruction typed in one project may be wrong in the next, so it stays there."""
    return entry.get("source") == TYPED and not entry.get("confirmed")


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
    if len(projects) > 1:
        kept["projects"] = projects
    for key in ("repositories", "stack"):
        known = strings(kept.get(key))
        if added := [item for item in strings(duplicate.get(key)) if item not in known]:
            kept[key] = known + added
    if last_seen(duplicate) > last_seen(kept) and "fix" not in kept:
        kept["last_seen"] = last_seen(duplicate)
    for key, value in duplicate.items():
        if key not in ("source", "fix", "doubt", "failed"):  # these are about the duplicate's own origin
            kept.setdefault(key, value)
