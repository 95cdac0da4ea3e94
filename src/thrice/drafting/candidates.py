"""Findings in, candidates out: each kind is written in its own shape, and then checked."""

from thrice.drafting.companion_rules import describe_companion
from thrice.drafting.expectation_rules import describe_expectation
from thrice.drafting.lint_rules import describe_lint_rules
from thrice.drafting.repeats import describe_repeat
from thrice.drafting.scripts import describe_script
from thrice.drafting.self_check import flaws_in
from thrice.drafting.skills import describe_skill
from thrice.drafting.stated_rules import describe_stated_rule
from thrice.drafting.trap_rules import describe_trap
from thrice.mining.detectors.companions import Companion
from thrice.mining.detectors.expectations import Expectation
from thrice.mining.detectors.lint_rules import LintRules
from thrice.mining.detectors.routines import Routine
from thrice.mining.detectors.scripts import Script
from thrice.mining.detectors.stated_rules import StatedRule
from thrice.mining.detectors.traps import Trap
from thrice.mining.finding import Finding
from thrice.mining.run import Findings
from thrice.mining.select import discounted
from thrice.mining.thresholds import COVERED_DISCOUNT, LEAD_DISCOUNT
from thrice.model.candidates import Candidate


def describe_findings(findings: Findings) -> list[Candidate]:
    return [
        *(describe(finding, findings) for finding in findings.ranked),
        *map(describe_repeat, findings.repeats),
    ]


def describe(finding: Finding, findings: Findings) -> Candidate:
    candidate = _written(finding, findings)
    candidate.aliases = [alias for alias in finding.aliases if alias and alias != candidate.signature]
    candidate.projects = sorted({event.project for event in finding.occasions} - {""})
    candidate.flaws += flaws_in(candidate.plan)
    candidate.lead = finding.is_lead or bool(candidate.flaws)
    discount = LEAD_DISCOUNT if candidate.lead and not finding.is_lead else 1
    candidate.value = discounted(finding.value, discount * (COVERED_DISCOUNT if candidate.invoked_by else 1))
    return candidate


def _written(finding: Finding, findings: Findings) -> Candidate:
    match finding:
        case Routine():
            return describe_skill(finding, findings)
        case Trap():
            return describe_trap(finding, findings.work.steps)
        case LintRules():
            return describe_lint_rules(finding)
        case StatedRule():
            return describe_stated_rule(finding)
        case Companion():
            return describe_companion(finding)
        case Expectation():
            return describe_expectation(finding)
        case Script():
            return describe_script(finding)
    raise TypeError(f"no writer for {type(finding).__name__}")
