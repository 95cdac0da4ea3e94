"""A candidate in, the files of its draft out."""

import re
import textwrap
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thrice.drafting.cautions import safety_for
from thrice.drafting.provenance import provenance_text
from thrice.drafting.repeats import facts_from_members
from thrice.drafting.watches import watch_metadata
from thrice.drafting.wording import worded
from thrice.errors import UserError
from thrice.model.candidates import GUARD, RULE, WATCH, Candidate, Plan, PlanStep
from thrice.model.signatures import hash_steps
from thrice.text import printable, shorten
from thrice.text.inert import code, fence_for, inert, is_live
from thrice.workspace.files import read_text
from thrice.workspace.paths import TEMPLATES
from thrice.workspace.settings import Settings
from thrice.workspace.skills import DRAFT_MARKS, digest
from thrice.workspace.yamltext import join_frontmatter

if TYPE_CHECKING:
    from jinja2 import Environment

SIDE_FILE = "commands.md"
MAX_DESCRIPTION = 1024


@cache
def _jinja() -> "Environment":
    from jinja2 import FileSystemLoader, StrictUndefined  # slow to import, and a scan renders nothing
    from jinja2.sandbox import SandboxedEnvironment

    return SandboxedEnvironment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )


class Renderer:
    """Templates in `overrides` win. They come with a repository, so they run sandboxed."""

    def __init__(self, overrides: Path, settings: Settings) -> None:
        self._settings = settings
        self._overrides = overrides

    def provenance(self, candidate: Candidate) -> str:
        return provenance_text(candidate, plan_of(candidate), self._render)

    def skill(self, candidate: Candidate, name: str, provenance: str) -> tuple[str, str]:
        """SKILL.md, and the side file for commands that a client would act on; "" where there are none."""
        plan = plan_of(candidate)
        occasions = plan.occasions or (
            [] if plan.triggers else [f"When asked to {plan.title[:1].lower()}{plan.title[1:]}"]
        )
        metadata: dict[str, Any] = {
            **DRAFT_MARKS,
            # Every rule is approved in the same way.
            "kind": RULE if plan.rule and candidate.kind not in (WATCH, GUARD) else candidate.kind,
            "trigger": inert("; ".join(plan.triggers or occasions)),
            "model": self._settings.model,
            "max_turns": str(self._settings.max_turns),
            "cluster_id": candidate.cluster_id,
            "signature": ",".join(hash_steps(candidate.signature)),
            "provenance_sha256": digest(provenance.encode()),
        }
        given = {"written_by": candidate.written_by, "merged": ",".join(candidate.merged)}
        metadata |= {key: value for key, value in given.items() if value} | watch_metadata(candidate)
        # The reference validator ends the frontmatter at any three hyphens, even inside a value.
        metadata["trigger"] = re.sub("-{3,}", "--", metadata["trigger"])
        description = shorten(re.sub("-{3,}", "--", inert(plan.description)), MAX_DESCRIPTION)
        frontmatter = {"name": name, "description": description, "metadata": metadata}
        runs = len(candidate.runs)
        values = {
            **metadata,
            "frontmatter": join_frontmatter(frontmatter, ""),
            "name": name,
            "description": description,
            "title": inert(plan.title),
            "mission": _paragraph(plan.mission),
            "rule": _paragraph(plan.rule),
            "occasions": [inert(line) for line in occasions],
            "triggers": [inert(line) for line in plan.triggers],
            "parameters": [
                {
                    "name": item.name,
                    "source": inert(item.source).replace("|", "\\|") or "the task",
                    "example": inert(code(item.example)).replace("|", "\\|"),
                }
                for item in plan.parameters
            ],
            "steps": [_step(number, step, runs) for number, step in enumerate(plan.steps, 1)],
            "ending": inert(plan.success),
            "prerequisites": [inert(line) for line in plan.prerequisites],
            "instructions": [inert(line) for line in plan.instructions],
            "observations": [inert(line) for line in plan.observations],
            "warnings": [inert(line) for line in plan.warnings],
            "safety": [inert(line) for line in dict.fromkeys([*safety_for(plan.steps), *plan.safety])],
        }
        text = self._render("SKILL.md.j2", values)
        return text if text.startswith("---\n") else join_frontmatter(frontmatter, text), _side_file(plan)

    def _render(self, template: str, values: dict[str, Any]) -> str:
        from jinja2 import TemplateError

        override = self._overrides / template
        if not override.is_file():
            return printable(_jinja().get_template(template).render(values))
        try:
            return printable(_jinja().from_string(read_text(override)).render(values))
        except (TemplateError, ArithmeticError, TypeError, ValueError) as error:
            raise UserError(
                f"{TEMPLATES}/{template} cannot be rendered: {error}.",
                hint="Correct it, or remove it to use the built-in template.",
            ) from None


def plan_of(candidate: Candidate) -> Plan:
    """What a model or an earlier scan wrote, or else the facts put into words."""
    if candidate.plan.title:
        return candidate.plan
    return worded(candidate.facts if candidate.facts.shape else facts_from_members(candidate))


def _paragraph(text: str) -> str:
    return re.sub(r"^(?=[#>=~<]|-{3}|`{3})", r"\\", inert(text))


def _sentence(text: str) -> str:
    return text if text.endswith((*".:!?", *"。：！？")) else f"{text}."


def _step(number: int, step: PlanStep, runs: int) -> dict[str, Any]:
    title = _paragraph(f"{_sentence(step.title)} {step.note}")
    if step.optional:
        title = f"Optional (in {step.seen} of {runs} runs): {title}"
    if is_live(step.command):
        return {
            "number": number,
            "title": f"{title} The command is in [{SIDE_FILE}]({SIDE_FILE}), under step {number}.",
            "command": "",
            "block": "",
        }
    block = textwrap.indent(_fenced(step), " " * len(f"{number}. ")) if step.command else ""
    return {"number": number, "title": title, "command": step.command, "block": block}


def _fenced(step: PlanStep) -> str:
    fence = fence_for(step.command)
    return f"{fence}{step.language}\n{step.command}\n{fence}"


def _side_file(plan: Plan) -> str:
    sections = [
        f"## Step {number}\n\n{_fenced(step)}\n"
        for number, step in enumerate(plan.steps, 1)
        if is_live(step.command)
    ]
    if not sections:
        return ""
    reason = (
        "These hold text that an agent would expand or run while loading SKILL.md, so they are kept here."
    )
    return printable("\n".join([f"# Commands\n\n{reason}\n", *sections]))
