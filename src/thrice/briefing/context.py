"""What an agent is told at the start of a session: rules, memories, identity and lessons, within a budget."""

from collections.abc import Iterable

from thrice.briefing.approved_rules import approved_rules, rules_as_approved
from thrice.identity.preferences import Stated, identity_text, stated_memories
from thrice.identity.technologies import terms_in
from thrice.lessons.audience import Audience
from thrice.lessons.recall import Lesson, best_lessons
from thrice.lessons.relevance import Situation, Subject, situation_in
from thrice.lessons.solution_store import SolutionStore
from thrice.model.context import Context
from thrice.privacy.redact import Redactor
from thrice.text import count, shorten
from thrice.workspace.paths import RULES, Workspace
from thrice.workspace.settings import Settings, load_settings

RULES_HEADING = "Approved rules for this repository:"
MEMORIES_HEADING = "What this person asked you to remember, in their words:"
LESSONS_HEADING = "Lessons from earlier work, to apply where they fit:"
LEFT_OUT = "Not everything fits here. For more, run `thrice context --budget N TASK`."
# Of the room that rules leave, what is held for each when memories could fill it all.
IDENTITY_SHARE, LESSONS_SHARE = 0.2, 0.3


def build_context(
    workspace: Workspace | None, task: str = "", budget: int | None = None, *, with_rules: bool = True
) -> Context:
    """Writes nothing. Rules come first, no rule is cut in two, and a last line tells of anything left out."""
    settings = load_settings(workspace) if workspace else Settings()
    room = (budget or settings.context_budget) - 1  # the final newline
    redact, situation = Redactor(settings.redact), situation_in(workspace, task)
    rules = approved_rules(workspace) if workspace else []
    stated = stated_memories(workspace, everything=bool(task) or room > settings.context_budget)
    memories = _enough((_bullet(text, redact) for text in _best(stated, situation)), room)
    said = [*rules, *(rules_as_approved(workspace) if workspace else []), *(one.text for one in stated)]
    found = best_lessons(Audience(workspace), situation, said)
    lessons = [one._replace(text=_bullet(one.text, redact)) for one in found]
    identity = identity_text(workspace, situation.stack, terms_in(task))
    rules = list(map(redact, rules)) if with_rules else []

    text, solutions = _fitted(rules, memories, identity, lessons, room)
    if not all(part in text for part in (*memories, identity, *(one.text for one in lessons))):
        text, solutions = _fitted(rules, memories, identity, lessons, room - _cost(LEFT_OUT))
        text = f"{text}\n\n{LEFT_OUT}".lstrip()
    return Context(text and text + "\n", solutions)


def _fitted(
    rules: list[str], memories: list[str], identity: str, lessons: list[Lesson], room: int
) -> tuple[str, list[str]]:
    """As much as fits, and the ids of the solutions in it."""
    rules_part = _rules_part(rules, room)
    room -= _cost(rules_part)
    for_identity = min(_cost(identity), int(room * IDENTITY_SHARE))
    for_lessons = min(_cost(_lessons_part(lessons, room)[0]), int(room * LESSONS_SHARE))
    for_memories = room - for_identity - for_lessons
    memories_part = _memories_part(memories, for_memories) or _memories_part(memories, room)
    room -= _cost(memories_part)
    lessons_part, solutions = _lessons_part(lessons, room - for_identity)
    identity_part = _first_lines(identity, room - _cost(lessons_part))
    return "\n\n".join(filter(None, (rules_part, memories_part, identity_part, lessons_part))), solutions


def count_applied(solution_ids: Iterable[str]) -> None:
    if wanted := list(solution_ids):
        SolutionStore().count_applied(wanted)


def _best(stated: list[Stated], situation: Situation) -> list[str]:
    """Those that fit the task first, then those that the person singled out; among equals, the newest."""

    def rank(one: Stated) -> tuple[float, bool, bool]:
        fit = situation.score(Subject.of_text(one.text, list(one.tags)))
        return fit if situation.has_task else 0, one.is_singled_out, fit > 0

    return list(dict.fromkeys(one.text for one in sorted(stated, key=rank)[::-1]))


def _enough(lines: Iterable[str], room: int) -> list[str]:
    """More than can fit, so that short ones can fill the gaps, but not all of a large store."""
    kept, length = [], 0
    for line in lines:
        kept.append(line)
        if (length := length + min(len(line), room // 2)) > 3 * room:
            break
    return kept


def _bullet(text: str, redact: Redactor) -> str:
    return f"- {' '.join(redact(text).split())}"


def _rules_part(rules: list[str], room: int) -> str:
    lines = [RULES_HEADING, *(f"- {rule}" for rule in rules)]
    if len(whole := "\n".join(lines)) <= room:
        return whole if rules else ""
    kept = _fitting(lines[1:], room - len(f"{RULES_HEADING}\n{_more_rules(len(rules))}"))
    return "\n".join([RULES_HEADING, *kept, _more_rules(len(rules) - len(kept))])


def _more_rules(number: int) -> str:
    return f"Read {RULES} for {count(number, 'more rule')}."


def _memories_part(lines: list[str], room: int) -> str:
    room -= len(MEMORIES_HEADING)
    kept = _fitting(_cut_to_fit(lines, room), room)
    return "\n".join([MEMORIES_HEADING, *kept]) if kept else ""


def _lessons_part(lessons: list[Lesson], room: int) -> tuple[str, list[str]]:
    room -= len(LESSONS_HEADING)
    lines = _cut_to_fit([one.text for one in lessons], room)
    kept = _fitting(lines, room)
    given = [one.solution for one, line in zip(lessons, lines, strict=True) if line in kept][: len(kept)]
    return "\n".join([LESSONS_HEADING, *kept]) if kept else "", list(filter(None, given))


def _cut_to_fit(lines: list[str], room: int) -> list[str]:
    """A line that could never fit whole is given as far as half the room allows, and ends in an ellipsis."""
    return [line if len(line) < room else shorten(line, max(room // 2, 160)) for line in lines]


def _fitting(lines: Iterable[str], room: int) -> list[str]:
    kept = []
    for line in lines:
        if len(line) < room:
            kept.append(line)
            room -= len(line) + 1
    return kept


def _first_lines(text: str, room: int) -> str:
    lines = text.split("\n") if len(text) <= room else text[: max(room, 0) + 1].split("\n")[:-1]
    return "\n".join(lines) if len(lines) > 1 else ""  # a title alone says nothing


def _cost(part: str) -> int:
    return len(part) + len("\n\n") if part else 0
