"""Writes a skill that the person asked for, and says how much stands behind it."""

from thrice.drafting.markdown import quoted
from thrice.drafting.naming import name_from, routine_title
from thrice.drafting.quotes import general, title_from
from thrice.drafting.self_check import flaws_in
from thrice.drafting.skills import describe_skill
from thrice.drafting.titles import in_sentence
from thrice.drafting.trap_rules import is_plain, trap_rule
from thrice.mining.language.sentences import clauses_of, is_prose, names_a_job, sentences_of
from thrice.mining.requested import Requested
from thrice.mining.run import Findings
from thrice.mining.steps.turns import prompt_text
from thrice.mining.thresholds import MIN_SESSIONS
from thrice.mining.topics import Topic
from thrice.model.candidates import Candidate
from thrice.model.events import event_id
from thrice.text import count, join_words, slug

_MAX_TRIGGERS = 3
_MAX_TRIGGER = 160
_MAX_WARNINGS = 3


def describe_topic(routine: Requested, topic: Topic, findings: Findings) -> Candidate:
    said = [topic.sentence_in(run.episode.turns[0]) for run in reversed(routine.runs)]
    triggers = sorted((sentence for sentence in said if topic.is_in(sentence)), key=len)
    return _described(routine, findings, topic.text[:1].upper() + topic.text[1:], triggers)


def describe_session(routine: Requested, findings: Findings) -> Candidate:
    request = routine.runs[0].request
    said = [s for s in sentences_of(prompt_text(request)) if is_prose(s)] if request else []
    orders = [
        (sentence, clause) for sentence in said for clause in clauses_of(sentence) if names_a_job(clause)
    ]
    title = title_from(orders[0][1]) if orders else ""
    return _described(routine, findings, title, [orders[0][0]] if orders else said[:1])


def evidence_behind(candidate: Candidate) -> str:
    counts = f"{count(len(candidate.runs), 'run')} in {count(candidate.sessions, 'session')}"
    if candidate.sessions >= MIN_SESSIONS:
        return f"It rests on {counts}."
    return f"The evidence is thin: {counts}. Check which steps and values belong only to that occasion."


def _described(routine: Requested, findings: Findings, title: str, said: list[str]) -> Candidate:
    candidate = describe_skill(routine, findings)
    plan = candidate.plan
    by_steps = routine_title(routine, plan.steps, [])
    plan.title = title or by_steps
    plan.triggers = list(
        dict.fromkeys(general(s) for s in said if len(s) <= _MAX_TRIGGER and "://" not in s[:8])
    )[:_MAX_TRIGGERS]
    when = (
        f"to {in_sentence(plan.title)}" if not title or names_a_job(title) else f"about {in_sentence(title)}"
    )
    says = f", or the user says {join_words([*map(quoted, plan.triggers[:1])])}" if plan.triggers else ""
    plan.description = f"Use this skill whenever you are asked {when}{says}."
    plan.warnings = plan.warnings or _stumbles(routine, findings)
    is_latin = len(slug(plan.title)) >= len(plan.title) / 2
    candidate.suggested_skill_name = name_from(plan.title if is_latin else by_steps)
    candidate.cluster_id = event_id("asked", routine.wish, *(event.id for event in routine.occasions))[:12]
    candidate.why = f"You asked for this draft. {evidence_behind(candidate)}"
    candidate.projects = sorted({event.project for event in routine.occasions} - {""})
    candidate.flaws += flaws_in(plan)
    candidate.lead, candidate.invoked_by = True, None  # it takes none of the places
    return candidate


def _stumbles(routine: Requested, findings: Findings) -> list[str]:
    """With so few runs, a failure that was mended once is worth a warning."""
    within = {step for run in routine.runs for step in run.steps if step.symbol in routine.symbols}
    met = (trap for trap in findings.traps if any(failure.retry in within for failure in trap.mended))
    return [trap_rule(trap).text for trap in met if is_plain(trap)][:_MAX_WARNINGS]
