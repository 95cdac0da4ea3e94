"""Lint rules that the agent's code keeps breaking: traps whose fix is an edit."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from thrice.mining.finding import Finding, days_in, sessions_in
from thrice.mining.steps.retries import Failure
from thrice.mining.thresholds import LINT_RULE_SESSIONS, MIN_SESSIONS

# The layouts in which linters name a rule beside its message.
_LAYOUTS = [
    re.compile(layout, re.MULTILINE)
    for layout in (
        r":\d+(?::\d+)?:? (?:(?:error|warning):? )?"
        r"(?P<message>.{8,}?) +[(\[](?P<rule>[a-zA-Z][\w/-]{2,})[)\]]$",
        r":\d+(?::\d+)?:? (?:error:? )?(?P<rule>[A-Z]{1,4}\d{3,4})(?:/\S+)?:? "
        r"(?:\[\*\] )?(?P<message>[^\[\n]{8,})",
        r"^(?P<rule>[A-Z]{1,4}\d{3,4}) (?:\[\*\] )?(?P<message>.{8,})\n\s*-->",
        r"^\s*\d+:\d+ +error +(?P<message>.{8,}?)  +(?P<rule>[\w@/-]+)$",
        r":\d+:\d+ (?P<rule>lint/[\w/]+).*(?:\n+\s*\W (?P<message>.{8,}))?",
        r":\d+:\d+: [CWE]: (?:\[\w+\] )?(?P<rule>\w+/\w+): (?P<message>.{8,})",
        r"^[✖×✗] +(?P<message>.{8,}?) \[(?P<rule>[a-z]+(?:-[a-z]+)+)\]$",
        r"^error: (?P<message>.{8,})\n(?:(?!error).*\n){0,20}?.*-D (?P<rule>\w+::[\w-]+)",
    )
]
# Slips that no advice prevents: a formatter mends them, or the code was simply wrong.
_SLIP = re.compile(
    r"(?i)fmt|format|prettier|unused|never used|not used|undefined|typecheck|import|is not defined"
)
_MAX_RULES = 3


class Diagnostic(NamedTuple):
    rule: str
    message: str
    failure: Failure


@dataclass(eq=False, kw_only=True)
class LintRules(Finding):
    rules: list[list[Diagnostic]]  # each rule's diagnostics, the rule of most sessions first

    @property
    def signature(self) -> list[str]:
        return [f"lint: {self.rules[0][0].rule}"]


def find_lint_rules(failures: list[Failure]) -> list[LintRules]:
    """One finding for each command that reports them."""
    by_rule: dict[str, list[Diagnostic]] = defaultdict(list)
    for failure in failures:
        for found in (found for layout in _LAYOUTS for found in layout.finditer(failure.step.output)):
            if len(set(found["rule"])) > 2 and not _SLIP.search(f"{found['rule']} {found['message']}"):
                by_rule[found["rule"]].append(Diagnostic(found["rule"], found["message"] or "", failure))
    by_command: dict[str, list[list[Diagnostic]]] = defaultdict(list)
    for diagnostics in sorted(by_rule.values(), key=_sessions, reverse=True):
        if _sessions(diagnostics) >= MIN_SESSIONS:
            symbols = [diagnostic.failure.step.symbol for diagnostic in diagnostics]
            by_command[max(symbols, key=symbols.count)].append(diagnostics)
    return [_finding(rules[:_MAX_RULES]) for rules in by_command.values()]


def _finding(rules: list[list[Diagnostic]]) -> LintRules:
    failures = list(dict.fromkeys(diagnostic.failure for diagnostics in rules for diagnostic in diagnostics))
    occasions = [failure.step.event for failure in failures]
    edited = [
        diagnostic for diagnostic in rules[0] if diagnostic.failure.edits or is_in_message(diagnostic.failure)
    ]
    # What is mostly left as it is was there before.
    is_sure = _sessions(rules[0]) >= LINT_RULE_SESSIONS and _sessions(edited) >= _sessions(rules[0]) / 2
    return LintRules(
        rules=rules,
        occasions=occasions,
        quality=0.8,
        is_lead=not (is_sure and days_in(occasions) > 1 and rules[0][0].message),
        explains={failure.step for failure in failures},
        aliases=[[f"lint: {diagnostics[0].rule}"] for diagnostics in rules[1:]],
    )


def is_in_message(failure: Failure) -> bool:
    """Whether a commit passed with nothing changed but its message."""
    is_retried = failure.retry is not None and failure.retry.text != failure.step.text
    return failure.step.key == "git commit" and is_retried and not failure.edits and not failure.helpers


def _sessions(diagnostics: list[Diagnostic]) -> int:
    return sessions_in(diagnostic.failure.step.event for diagnostic in diagnostics)
