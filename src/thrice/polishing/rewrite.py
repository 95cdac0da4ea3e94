"""Gives one draft a text that a model wrote, if that passes the check."""

from pathlib import Path
from typing import Any

from thrice.errors import UserError
from thrice.polishing.check import Problem, problems_in
from thrice.polishing.earlier import keep_earlier, replace_text
from thrice.polishing.grounds import Grounds
from thrice.polishing.pack import Gathered, gather_for_draft
from thrice.polishing.reply import Reply, rewriting_prompt
from thrice.polishing.safety import warnings_in, with_new_warnings
from thrice.privacy.redact import Redactor
from thrice.review.checks import content_problems
from thrice.review.drafts import RULE, Draft
from thrice.workspace.files import read_text, write_atomic
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import load_settings
from thrice.workspace.yamltext import join_frontmatter, split_frontmatter

_THE_MODELS_KEYS = ("name", "description")


class Rewriting:
    def __init__(self, workspace: Workspace, draft: Draft) -> None:
        if problems := content_problems(draft.skill):
            raise UserError(
                f"{draft.name} is not valid: {'; '.join(problems)}.",
                hint=f"Correct it with `thrice edit {draft.name}`.",
            )
        self._workspace, self._draft = workspace, draft
        self._is_rule = draft.kind == RULE
        self.gathered = gather_for_draft(workspace, draft.skill)
        self.prompt = rewriting_prompt(self.gathered.pack, is_rule=self._is_rule)

    def text_in(self, reply: Reply) -> str | None:
        """The SKILL.md in a reply; None where the model finds that the evidence supports none."""
        if len(reply.drafts) > 1:
            raise UserError(
                f"The reply holds {len(reply.drafts)} drafts, where one was asked for.",
                hint="Nothing has changed. Try again.",
            )
        return reply.drafts[0].text() if reply.drafts else None

    def take(self, text: str, written_by: str) -> Draft:
        """Only the name, the description and the body are taken from `text`."""
        workspace, skill = self._workspace, self._draft.skill
        before = read_text(skill.file)
        text = with_new_warnings(text, warnings_in(before))
        frontmatter, body = split_frontmatter(text, "The rewrite")
        if frontmatter is None:
            raise UserError(
                "The rewrite has no frontmatter.", hint="Give a whole SKILL.md, with name and description."
            )
        problems = self._added_keys(frontmatter, text) + problems_in(
            text,
            is_rule=self._is_rule,
            grounds=grounds_for(workspace, self.gathered, before),
            warnings=warnings_in(before),
            redact=Redactor(load_settings(workspace).redact),
            before=before,
        )
        if problems:
            raise self._refusal(text, problems)
        ours = {"metadata": skill.frontmatter.get("metadata", {}) | {"written_by": written_by}}
        theirs = {key: frontmatter[key] for key in _THE_MODELS_KEYS}
        kept = keep_earlier(workspace, skill, before)
        try:
            return replace_text(
                workspace, self._draft, join_frontmatter(skill.frontmatter | theirs | ours, body)
            )
        except UserError as error:
            kept.unlink()
            raise self._refusal(text, [Problem(0, error.message.rstrip("."))]) from None

    def _added_keys(self, frontmatter: dict[str, Any], text: str) -> list[Problem]:
        """Keys such as `hooks` and `allowed-tools` make a client run things."""
        lines = [line.partition(":")[0] for line in text.split("\n")]
        return [
            Problem(lines.index(key) + 1 if key in lines else 0, f"a rewrite cannot set `{key}`")
            for key, value in frontmatter.items()
            if key not in (*_THE_MODELS_KEYS, "metadata") and value != self._draft.skill.frontmatter.get(key)
        ]

    def _refusal(self, text: str, problems: list[Problem]) -> UserError:
        path = set_aside(self._workspace, "refused.md", text)
        return UserError(
            "\n".join(
                [f"The rewrite was refused, and {self._draft.name} is unchanged.", *map(str, problems)]
            ),
            hint=f"Try again, or correct {self._workspace.display(path)} and pass it with `--from`.",
        )


def grounds_for(workspace: Workspace, gathered: Gathered, draft_text: str = "") -> Grounds:
    return Grounds(workspace, [gathered.pack.as_text(), *gathered.commands, draft_text])


def set_aside(workspace: Workspace, name: str, text: str) -> Path:
    """Saves what a model wrote, less any secret, so that a refusal does not waste the call."""
    path = workspace.state / "polish" / name
    write_atomic(path, Redactor(load_settings(workspace).redact).without_secrets(text))
    return path
