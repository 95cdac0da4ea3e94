"""Has one draft rewritten. Its evidence and metadata stay, and thrice writes its warnings again."""

import re
import textwrap
from functools import cached_property
from typing import Any

import msgspec

from thrice.drafting.cautions import NO_RISK, safety_for
from thrice.drafting.render import SIDE_FILE, Renderer
from thrice.errors import UserError
from thrice.model.candidates import WRITTEN_RULE, WRITTEN_SKILL, Candidate, PlanStep
from thrice.reading.asking import ask, set_aside
from thrice.reading.candidates import plan_from
from thrice.reading.checks.run import Checker
from thrice.reading.dossier import Dossier
from thrice.reading.earlier import keep_earlier, replace_text
from thrice.reading.prompts import ANSWER, brief_for, repair_prompt
from thrice.reading.reply import Refusal, Reply, Written, WrittenStep, composed
from thrice.reading.writers import Writer
from thrice.review.checks.content import content_problems, rule_text
from thrice.review.queue.drafts import RULE, Draft
from thrice.review.queue.numbered_steps import numbered_steps
from thrice.text import one_line, slug
from thrice.text.inert import is_live
from thrice.text.markdown import section_in
from thrice.workspace.files import read_text
from thrice.workspace.paths import TEMPLATES, Workspace
from thrice.workspace.settings import load_settings
from thrice.workspace.skills import Skill
from thrice.workspace.yamltext import join_frontmatter, split_frontmatter

_TASK = """\
Rewrite the draft below, and return exactly one draft. It must stay a {kind}. Keep what the evidence bears
out and what the person added by hand, and correct or drop the rest. If the evidence supports no useful
draft, return none, and say why in `note`."""
_SAFETY = "## Safety"
_OURS = re.compile(r"Steps? \d+ \(`")  # as the template words them
_FENCE = re.compile(r"(?s)```.*?```")
_SECTIONS = ("Mission", "When to use", "Operations")
_THE_MODELS_KEYS = ("name", "description")


class Rewriting:
    def __init__(self, workspace: Workspace, draft: Draft) -> None:
        if draft.skill.field("target"):
            raise UserError(f"{draft.name} changes a file of yours.", hint=f"Use `thrice edit {draft.name}`.")
        if problems := content_problems(draft.skill):
            hint = f"Correct it with `thrice edit {draft.name}`."
            raise UserError(f"{draft.name} is not valid: {'; '.join(problems)}.", hint=hint)
        self._workspace, self._draft, self._before = workspace, draft, read_text(draft.skill.file)
        self._kind = WRITTEN_RULE if draft.kind == RULE else WRITTEN_SKILL
        self.dossier = Dossier(workspace, draft.name)

    @cached_property
    def prompt(self) -> str:
        history = self.dossier.history
        brief = f"{brief_for(history, _TASK.format(kind=self._kind))}\n\n{self.dossier.subject_text}"
        return history.digest(brief, self.dossier.entries).call(1, ANSWER)

    def send(self, writer: Writer) -> tuple[Draft, str]:
        """The draft as it then is, and the model's note. A refused rewrite goes back once."""
        reply = ask(self._workspace, writer, self.prompt, f"{writer.name} is rewriting")
        if refusal := self._refusal_of(reply):
            prompt = repair_prompt(self.dossier.history, [refusal], [])
            reply = ask(self._workspace, writer, prompt, f"{writer.name} is repairing its rewrite")
        return self.take_reply(reply, writer.kind), reply.note

    def take_reply(self, reply: Reply, written_by: str) -> Draft:
        if refusal := self._refusal_of(reply):
            text = msgspec.json.format(msgspec.json.encode({"drafts": [refusal.draft]})).decode()
            raise self._refused("refused.json", text, refusal.problems)
        if not reply.drafts:
            return self._draft
        written = reply.drafts[0]
        renderer = Renderer(self._workspace.shared(TEMPLATES), load_settings(self._workspace))
        text, _ = renderer.skill(Candidate(cluster_id="", plan=plan_from(written)), slug(written.name), "")
        frontmatter, body = split_frontmatter(text, "The rewrite")
        return self._replace(frontmatter or {}, self._with_safety(body, []), written_by)

    def take_text(self, text: str, written_by: str) -> Draft:
        """Takes a whole SKILL.md, of which only the name, the description and the body count."""
        frontmatter, body = split_frontmatter(composed(text), "The rewrite")
        if frontmatter is None:
            hint = "Give a whole SKILL.md, with name and description."
            raise UserError("The rewrite has no frontmatter.", hint=hint)
        if problems := self._text_problems(frontmatter, body):
            raise self._refused("refused.md", text, problems)
        return self._replace(frontmatter, self._with_safety(body, _warnings_in(body)), written_by)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.dossier.history, self.dossier.subject_text)

    def _refusal_of(self, reply: Reply) -> Refusal | None:
        if reply.malformed or not reply.drafts:
            return next(iter(reply.malformed), None)
        written = reply.drafts[0]
        problems = [f"It must be one {self._kind}."] * (len(reply.drafts) > 1 or written.kind != self._kind)
        problems = problems or self._problems(written)
        if any(map(is_live, written.commands)):
            problems.append(
                f"A client would expand part of a command on load. Such a one belongs in {SIDE_FILE}."
            )
        return Refusal(msgspec.to_builtins(written), problems) if problems else None

    def _problems(self, written: Written) -> list[str]:
        checker = self._checker
        return checker.unreadable(written) or [
            *checker.grounds.problems([*written.prose, *written.triggers], written.commands),
            *checker.records.problems(written, self.dossier.entries.errors),
        ]

    def _text_problems(self, frontmatter: dict[str, Any], body: str) -> list[str]:
        """Keys such as `hooks` and `allowed-tools` make a client run things, so a rewrite sets none."""
        before, description = self._draft.skill, str(frontmatter.get("description", ""))
        written = Written(self._kind, str(frontmatter.get("name", "")), description, mission=body)
        written.rule = rule_text(Skill(before.file, {}, body))
        steps = [WrittenStep(step.title or "-", step.command) for step in _steps_in(body)]
        written.steps = steps or [WrittenStep("-")]
        written.pitfalls = [body[section]] if (section := section_in(body, "### Watch out")) else []
        if self._kind == WRITTEN_RULE and body.count("\n#") > 2:  # its other sections are checked too
            written.description += f"\n\n{body}"
        keys = [key for key, value in frontmatter.items() if value != before.frontmatter.get(key)]
        lost = [title for title in _SECTIONS if f"## {title}" in before.body and f"## {title}" not in body]
        live = [line for line in f"{description}\n{body}".split("\n") if is_live(line)]
        return self._problems(written) or [
            *(f"A rewrite cannot set `{key}`." for key in keys if key not in (*_THE_MODELS_KEYS, "metadata")),
            *(f"Its `## {title}` section is missing." for title in lost),
            *(
                f"A client would run, expand or attach part of this on load: {one_line(line, 80)}"
                for line in live
            ),
        ]

    def _with_safety(self, body: str, added: list[str]) -> str:
        """thrice's warnings, the person's own, and those of the writer's that are about other steps."""
        if self._kind == WRITTEN_RULE:
            return body
        ours = safety_for(_steps_in(body))
        own = [line for line in _warnings_in(self._before) if not _OURS.match(line)]
        taken = re.findall(r"(\d+) \(`([^`]+)`\)", " ".join(ours))
        added = [
            line
            for line in added
            if not _OURS.match(line)
            and not any(key in line or re.search(rf"\b{n}\b", line) for n, key in taken)
        ]
        lines = [line for line in dict.fromkeys([*ours, *own, *added]) if line != NO_RISK] or [NO_RISK]
        return f"{_without_safety(body).rstrip()}\n\n{_SAFETY}\n\n" + "".join(f"- {line}\n" for line in lines)

    def _replace(self, frontmatter: dict[str, Any], body: str, written_by: str) -> Draft:
        workspace, skill = self._workspace, self._draft.skill
        ours = {"metadata": skill.frontmatter.get("metadata", {}) | {"written_by": written_by}}
        text = join_frontmatter(
            skill.frontmatter | {key: frontmatter[key] for key in _THE_MODELS_KEYS} | ours, body
        )
        kept = keep_earlier(workspace, skill, self._before)
        try:
            return replace_text(workspace, self._draft, text)
        except UserError as error:
            kept.unlink()
            raise self._refused("refused.md", text, [error.message]) from None

    def _refused(self, name: str, text: str, problems: list[str]) -> UserError:
        path = self._workspace.display(set_aside(self._workspace, name, text))
        return UserError(
            "\n".join([f"The rewrite was refused, and {self._draft.name} is unchanged.", *problems]),
            hint=f"Try again, or correct {path} and pass it with `--from`.",
        )


def _steps_in(body: str) -> list[PlanStep]:
    steps = []
    for step in numbered_steps(body):
        text = textwrap.dedent(step.text.partition("\n")[2])
        blocks = re.findall(r"(?ms)^ *```(?:sh|bash|zsh|shell|powershell)\n(.*?)^ *```", text)
        steps.append(PlanStep(f"{step.title} {_FENCE.sub('', text)}", "\n".join(blocks).strip()))
    return steps


def _without_safety(body: str) -> str:
    """Every such section goes, so that a second one cannot contradict thrice's."""
    while section := section_in(body, _SAFETY):
        heading = body.rfind("\n", 0, section.start - 1) + 1
        body = body[:heading] + body[section.stop :]
    return body


def _warnings_in(text: str) -> list[str]:
    items = re.split(r"(?m)^[-*] |\n\n", text[section]) if (section := section_in(text, _SAFETY)) else []
    return [" ".join(item.split()) for item in items if item.strip()]
