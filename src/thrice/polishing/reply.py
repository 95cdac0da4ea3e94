"""What a model is asked, and the form in which it must answer."""

import re
from pathlib import Path
from typing import Any

import msgspec

from thrice.errors import UserError
from thrice.polishing.pack import Pack
from thrice.workspace.yamltext import join_frontmatter

_INSTRUCTIONS = Path(__file__).with_name("instructions.md")
_SIFT = """\
Below are the best {findings} findings. Write at most {most} drafts, the most valuable first. Write fewer,
or none, rather than a weak one: most findings do not deserve a draft. Where findings are the same thing,
or one is a pitfall of another's steps, merge them into one draft. A finding may go into one draft only.
In `findings`, list the ids of all that a draft stands for, the main one first; the person's decision will
settle every one of them. Choose for each draft whether it is a rule or a skill."""
_REWRITE = """\
Below are one draft and its evidence. Rewrite it, and return exactly one draft. It must stay a {form}.
Keep what the evidence bears out, correct or drop what it does not, and keep any safety warning. Give its
ids in `findings`. If the evidence supports no useful draft, return none, and say why in `note`."""
_FENCED = re.compile(r"(?ms)^```(?:json)?[ \t]*\n(\{.*\})\s*^```")


class Written(msgspec.Struct):
    findings: list[str]
    name: str
    description: str
    body: str

    def text(self) -> str:
        """As a SKILL.md with no metadata."""
        return join_frontmatter(
            {"name": self.name, "description": self.description}, f"\n{self.body.strip()}\n"
        )


class Reply(msgspec.Struct):
    drafts: list[Written]
    note: str = ""


def _strict_object(**properties: Any) -> dict[str, Any]:
    """Codex sends the schema as strict, which allows no optional or unknown key."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


_TEXT = {"type": "string"}
_DRAFT = _strict_object(findings={"type": "array", "items": _TEXT}, name=_TEXT, description=_TEXT, body=_TEXT)
SCHEMA = _strict_object(drafts={"type": "array", "items": _DRAFT}, note=_TEXT)


def sifting_prompt(pack: Pack, most: int) -> str:
    return _prompt(_SIFT.format(findings=len(pack.findings), most=most), pack)


def rewriting_prompt(pack: Pack, *, is_rule: bool) -> str:
    return _prompt(_REWRITE.format(form="rule" if is_rule else "skill"), pack)


def read_reply(text: str) -> Reply:
    """The reply is JSON, perhaps in a code fence."""
    fenced = _FENCED.search(text)
    try:
        return msgspec.json.decode((fenced[1] if fenced else text).encode(errors="replace"), type=Reply)
    except msgspec.MsgspecError as error:
        raise UserError(
            f"The reply is not in the form that was asked for: {error}.",
            hint='Nothing has changed. It must be JSON, such as {"drafts": [], "note": "…"}.',
        ) from None


def _prompt(task: str, pack: Pack) -> str:
    instructions = _INSTRUCTIONS.read_text(encoding="utf-8")
    return (
        f"{instructions}\n# Your task\n\n{task}\n\n# The evidence\n\n{pack.as_text()}\n"
        "===== End of the evidence =====\nAnswer now, with the JSON object alone.\n"
    )
