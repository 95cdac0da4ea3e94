"""Writes what the person stated twice as a rule, in their words."""

from thrice.drafting.evidence import Rule, member_of, rule_candidate
from thrice.mining.detectors.stated_rules import StatedRule, Strike
from thrice.model.candidates import RULE, Candidate
from thrice.text import one_line


def describe_stated_rule(stated: StatedRule) -> Candidate:
    latest = stated.strikes[-1]
    title = one_line(str(latest.event.payload.get("fix") or latest.statement), 70)
    rule = Rule(title, statement_of(latest), "whenever you work in this repository", [])
    members = [member_of(strike.event, statement_of(strike)) for strike in stated.strikes]
    candidate = rule_candidate(RULE, stated, rule, members)
    candidate.why = f"You said so {stated.sessions} times."
    candidate.plan.quotes = [latest.statement]
    return candidate


def statement_of(strike: Strike) -> str:
    fix = strike.event.payload.get("fix")
    text = one_line(f"{strike.statement.rstrip('.')}. Fix: {fix}" if fix else strike.statement, 600)
    return (text if fix else text[:1].upper() + text[1:]).rstrip(".") + "."
