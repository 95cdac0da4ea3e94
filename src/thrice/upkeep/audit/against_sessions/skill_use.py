"""Finds skills that agents never load, or whose work they do without them."""

import re
from collections.abc import Iterator

from thrice.mining.work import Work
from thrice.project.documents import Document
from thrice.text import count, join_words
from thrice.text.inert import quoted
from thrice.times import seconds
from thrice.upkeep.audit.finding import MISSED_SKILL, UNUSED_SKILL, Finding, Fix
from thrice.upkeep.followed_skills import Followed
from thrice.upkeep.usage import usage_of

_ENOUGH_SESSIONS = 20  # before silence means anything


def check_use(
    document: Document, others: list[Document], followed: Followed, work: Work, unused_days: int
) -> Iterator[Finding]:
    usage = usage_of(followed, work)
    if usage.is_often_missed:
        message = f"Its work was done {count(len(usage.missed), 'time')} without it"
        message += f", and it was loaded {count(len(usage.loads), 'time')}."
        words = join_words([*map(quoted, usage.suggested_triggers)], "or")
        message += f" You said {words}: add that to its description." if words else ""
        fix = _with_triggers(document, usage.suggested_triggers) if words else None
        yield Finding(document.path, document.description_line, MISSED_SKILL, message, fix)
        return
    chances = [e for e in work.events if e.ts >= followed.since and _is_offered_to(e.agent, document)]
    sessions = len({event.session for event in chances})
    call = re.compile(rf"(?:`|(?<![\w/.])[/$]){re.escape(document.name)}(?![\w/-])")
    callers = (
        other for other in others if other.name not in ("", document.name) and document.name in other.text
    )
    if not usage.loads and sessions >= _ENOUGH_SESSIONS and not any(call.search(d.text) for d in callers):
        days = int(seconds(chances[-1].ts) - seconds(chances[0].ts)) // 86400
        if days >= unused_days:
            message = f"It was never loaded in {sessions} sessions over {days} days"
            message += "." if followed.since else ", though git does not show that it was here for them all."
            message += " Remove it, or describe it in the words that you ask for its work with."
            yield Finding(document.path, document.description_line, UNUSED_SKILL, message)


def _is_offered_to(agent: str, document: Document) -> bool:
    """Claude Code reads only its own folder. The others also read `.agents`."""
    client = agent.partition("-")[0]
    folders = (f".{client}/",) if client == "claude" else (f".{client}/", ".agents/")
    return any(path.startswith(folders) for path in document.spellings)


def _with_triggers(document: Document, triggers: list[str]) -> Fix | None:
    """Only for a description on one line, with no quotes that YAML would mind."""
    old = str(document.frontmatter.get("description") or "")
    line = document.lines[document.description_line - 1]
    if not old or old not in line:
        return None
    words = join_words([f"“{trigger}”".replace("'", "’") for trigger in triggers], "or")
    new = f"{old.rstrip('.')}. Use it when the user says {words}."
    return Fix(new, old, (document.description_line,), subject="triggers")
