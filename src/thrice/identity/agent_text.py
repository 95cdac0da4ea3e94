"""Writes an identity out for an agent, or for a person to paste into one."""

from thrice.identity.records import LANGUAGES, PRIORITIES, TERMINOLOGY
from thrice.identity.weighing import WeighedPattern
from thrice.text import count

_COMPACT_PER_LINE = 6
_GUIDANCE = "The project's own conventions, and what you are asked for, come first. Where there is a choice:"
# What a group's leader is used for, where the group's own name does not say it.
_JOBS = {
    "front end": "frontend",
    "back end": "backend",
    "full stack": "full-stack apps",
    "API style": "APIs",
    "test runner": "tests",
    "end to end": "end-to-end tests",
    "components": "component tests",
    "linter": "linting",
    "bundler": "bundling",
    "formatter": "formatting",
    "type checker": "type checking",
} | {
    group: f"the {group}" for group in ("database", "cache", "broker", "runtime", "web server", "data model")
}


def render_identity(findings: list[WeighedPattern], memories: int, *, compact: bool = False) -> str:
    sections: dict[str, list[WeighedPattern]] = {}
    findings = sorted(findings, key=lambda finding: finding.pattern.is_avoided)
    for finding in findings:
        title = "Avoids" if finding.pattern.is_avoided else finding.pattern.category.capitalize()
        sections.setdefault(title, []).append(finding)
    lines = [f"## Your Coding Identity (learned from {count(memories, 'memory', 'memories')})"]
    lines += [] if compact else [""]
    for title, members in sections.items():
        shown = members[:_COMPACT_PER_LINE] if compact else members
        labels = [f"{one.label} ({one.confidence:.0%})" for one in shown]
        more = f" and {len(members) - len(shown)} more" if shown != members else ""
        lines.append(f"- {title}: {', '.join(labels)}{more}")
    lines += [f"- Trend: {trend}" for trend in dict.fromkeys(one.trend for one in findings if one.trend)]
    if compact:
        return "\n".join([*lines, "Lean towards these; the project's conventions come first."])
    directives: dict[str, str] = {}
    for finding in findings:  # rivals share a job, and their leader comes first
        verb, job = _directive(finding)
        directives.setdefault(job or finding.label, f"{verb} for {job}" if job else verb)
    return "\n".join(
        [*lines, "", _GUIDANCE, *(f"{n}. {text}" for n, text in enumerate(directives.values(), 1))]
    )


def _directive(finding: WeighedPattern) -> tuple[str, str]:
    """What to do, and for which job, if it has one."""
    pattern, label = finding.pattern, finding.label
    if pattern.is_avoided:
        return f"Avoid {label}", ""
    if pattern.category == TERMINOLOGY:
        return f"Use the terms of {label}", ""
    if pattern.group == PRIORITIES:
        return f"Prioritise {label.lower()}", ""
    has_job = pattern.category not in (LANGUAGES, "style")
    return f"Use {label}", _JOBS.get(pattern.group, pattern.group) if has_job else ""
