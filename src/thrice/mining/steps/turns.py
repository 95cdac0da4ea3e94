"""Groups a session's events into turns: what the person said, and all that followed."""

import re
from dataclasses import dataclass, field

from thrice.mining import knowledge
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role
from thrice.model.events import (
    AFTER_COMMAND,
    FAILED,
    MID_TURN,
    OK,
    ON_REFUSAL,
    PROMPT,
    QUESTIONS,
    SKILL,
    TOOL,
    Event,
)
from thrice.text.words import STOP_WORDS, words_of

_MAX_FINISHING_WORDS = 10
_AROUND_ANSWERS = re.compile(
    r"^(?:User has answered your questions|Your questions have been answered): |\. You can now continue.*"
)
_QUESTION_AND_ANSWER = re.compile(r'(?s)"(.+?)"="(.*?)"(?=, "| user notes| selected preview|$)')


@dataclass(slots=True, eq=False)
class Turn:
    session: str
    ts: str
    prompt: Event | None = None  # None where a slash command or an accepted plan started it
    previous: "Turn | None" = None
    following: "Turn | None" = None
    skills: list[Event] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)  # without looking around
    events: list[Event] = field(default_factory=list)

    @property
    def text(self) -> str:
        return prompt_text(self.prompt) if self.prompt else ""

    @property
    def interrupts(self) -> bool:
        """Whether the person spoke while the agent was at work."""
        return self.prompt is not None and self.prompt.payload.get("where") in (MID_TURN, ON_REFUSAL)

    @property
    def continues(self) -> bool:
        """Whether it goes on with the task at hand, as "yes please" and "commit and push" do."""
        if self.prompt is None or self.prompt.payload.get("where") == AFTER_COMMAND:
            return False
        return self.interrupts or continues_task(self.text)


def cut_turns(events: list[Event], steps_of: dict[str, list[Step]]) -> list[Turn]:
    """`events` are in order of time."""
    current: dict[str, Turn] = {}
    turns = []
    for event in events:
        turn = current.get(event.session)
        if turn is None or _starts_turn(event):
            earlier, turn = turn, Turn(event.session, event.ts, previous=turn)
            if earlier:
                earlier.following = turn
            current[event.session] = turn
            turns.append(turn)
        if event.event == PROMPT:
            turn.prompt = event
        elif event.event == SKILL and is_skill_use(event):
            turn.skills.append(event)
        turn.events.append(event)
        for step in steps_of.get(event.id, ()):
            if step.role is not Role.LOOKING:
                turn.steps.append(step)
    return turns


def prompt_text(prompt: Event) -> str:
    return str(prompt.payload.get("text", ""))


def answers_in(event: Event) -> list[tuple[str, str]]:
    """For a call in which the agent asked: each question, with what the person chose or typed."""
    if event.target not in QUESTIONS or event.payload.get("outcome") != OK:
        return []
    answers = _AROUND_ANSWERS.sub("", str(event.payload.get("output", "")))
    return _QUESTION_AND_ANSWER.findall(answers) or [("", answers)]


def is_skill_use(event: Event) -> bool:
    return event.target not in knowledge.CLIENT_COMMANDS and event.payload.get("outcome") != FAILED


def is_assent(text: str) -> bool:
    return len(text) < 80 and all(word in knowledge.CONTINUING or word.isdigit() for word in words_of(text))


def continues_task(text: str) -> bool:
    if len(text) > 120:
        return False
    words = words_of(text)
    others = [word for word in words if word not in knowledge.CONTINUING and word not in STOP_WORDS]
    is_finishing = len(words) <= _MAX_FINISHING_WORDS and not knowledge.FINISHING.isdisjoint(others[:3])
    return is_finishing or is_assent(text)


def _starts_turn(event: Event) -> bool:
    if event.event == PROMPT:
        return event.payload.get("where") != AFTER_COMMAND  # its command has started the turn
    if event.event == SKILL and event.payload.get("by_person"):
        return event.target == "clear" or event.target not in knowledge.CLIENT_COMMANDS
    return event.event == TOOL and event.target == "handover"
