"""The "Safety" section: the steps that publish, delete, cannot be undone or bypass a check."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from thrice.drafting.wording import RISKS
from thrice.mining.knowledge import FORCING_FLAGS, NO_SUBCOMMANDS, ONE_SUBCOMMAND, SKIPS_A_CHECK
from thrice.mining.steps.roles import check_of, is_own, risk_of
from thrice.mining.steps.vocabulary import Vocabulary
from thrice.model.candidates import PlanStep
from thrice.text import join_words
from thrice.text.inert import code
from thrice.text.markdown import spans_in
from thrice.text.shell import Command, parse_commands

NO_RISK = "No step is known to publish or delete anything."
_PLACEHOLDER = re.compile(r"<[^\W\d][^<>\n]{0,60}>")
_DESTRUCTIVE = re.compile(
    r"(?i)\b(?:drop|truncate) (?:table|database|schema)|\bdelete from\b|(?<![\w-])rm -|down (?:-v|--volumes)"
)


def safety_for(steps: Sequence[PlanStep]) -> list[str]:
    """It goes by each step's commands, also those that only its text names."""
    numbers: dict[str, dict[int, str]] = defaultdict(dict)
    for number, step in enumerate(steps, 1):
        for risk, key in _risks_in(step):
            numbers[risk].setdefault(number, key)
    return [
        f"Step{'s' * (len(found) > 1)} {join_words([f'{n} ({code(key)})' for n, key in found.items()])}"
        f" {wording['many' if len(found) > 1 else 'one']}. Ask the user to confirm first"
        f"{', unless that is what they asked for' * (risk == 'publishes')}."
        for risk, wording in RISKS.items()
        if (found := numbers.get(risk))
    ]


def bypasses_named_in(text: str) -> list[str]:
    """For a rule or an update, which has no Safety section."""
    words = (word for span in spans_in(text) for word in span.split())
    return list(dict.fromkeys(filter(SKIPS_A_CHECK.fullmatch, words)))


def _bypasses_in(command: Command, key: str) -> list[str]:
    """Its words that switch a check off."""
    words = [*command.environment, *command.words]
    return [word for word in words if SKIPS_A_CHECK.fullmatch(word) or (key, word) == ("git commit", "-n")]


def _key_of(command: Command, vocabulary: Vocabulary) -> str:
    """With no history to learn from, a second subcommand is taken where it names a risk."""
    reading = vocabulary.read(command)
    following = command.words[reading.key_places[-1] + 1 :][:1]
    longer = " ".join([reading.key, *filter(str.isalpha, following)])
    may_go_on = is_own(reading.key) and reading.key.split()[0] not in ONE_SUBCOMMAND | NO_SUBCOMMANDS
    return longer if may_go_on and risk_of(longer) and not risk_of(reading.key) else reading.key


def _risks_in(step: PlanStep) -> Iterator[tuple[str, str]]:
    """Each risk, with the key of the command that runs it."""
    if step.language == "text" and risk_of(step.key):  # a call of an agent's tool
        yield risk_of(step.key), step.key
    vocabulary = Vocabulary([])
    named = (span for span in spans_in(f"{step.title} {step.note}") if " " in span)
    for text in (step.command, *named):
        for command in parse_commands(_PLACEHOLDER.sub("x", text), step.language):
            key = _key_of(command, vocabulary)
            is_forced = not FORCING_FLAGS.isdisjoint(command.words) and not check_of(key)
            risks = {
                risk_of(key),
                "deletes" * bool(_DESTRUCTIVE.search(f"{command.line()} {command.heredoc}")),
                "irreversible" * (is_forced or (key == "git push" and "-f" in command.words)),
                "bypasses" * bool(_bypasses_in(command, key)),
            }
            yield from ((risk, key or command.words[0]) for risk in risks if risk)
