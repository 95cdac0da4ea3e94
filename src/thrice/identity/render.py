"""Writes an identity out for an agent, or for a person to paste into one."""

from thrice.identity.findings import Finding
from thrice.text import count

_COMPACT_PER_LINE = 6
_GUIDANCE = (
    "Where there is a choice, lean towards these, and more so the higher the percentage.",
    "The project's own conventions, and what you are asked for, come first.",
)


def render_identity(findings: list[Finding], memories: int, *, compact: bool = False) -> str:
    sections: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.pattern.is_avoided):
        title = "Avoids" if finding.pattern.is_avoided else finding.pattern.category.capitalize()
        sections.setdefault(title, []).append(finding)
    lines = [f"## Your Coding Identity (learned from {count(memories, 'memory', 'memories')})"]
    lines += [] if compact else [""]
    for title, members in sections.items():
        shown = members[:_COMPACT_PER_LINE] if compact else members
        lines.append(f"- {title}: " + ", ".join(f"{one.label} ({one.confidence:.0%})" for one in shown))
    lines += [f"- Trend: {trend}" for trend in dict.fromkeys(one.trend for one in findings if one.trend)]
    lines += ["Lean towards these; the project's conventions come first."] if compact else ["", *_GUIDANCE]
    return "\n".join(lines)
