"""Whether the person already has a skill for a finding, or has written it down for their agents."""

import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from thrice.errors import UserError
from thrice.mining.knowledge import STOCK_TERMS
from thrice.mining.reversals import Instructions
from thrice.mining.words import content_stems
from thrice.model.candidates import REQUEST, ROUTINE, WARNING, Candidate
from thrice.model.signatures import hash_steps, is_same_routine
from thrice.workspace.agent_files import CLIENT_FOLDERS, instruction_files, name_of, skill_files
from thrice.workspace.client_homes import claude_home, codex_home
from thrice.workspace.files import read_optional
from thrice.workspace.paths import SKILLS, Workspace
from thrice.workspace.skills import SKILL_FILE
from thrice.workspace.user import user_store

_SECTION_START = re.compile(r"\n(?=#{1,2} )")
_PARAGRAPH_START = re.compile(r"\n\s*\n(?!\s*```)|\n(?=[-*#] )")
_SENTENCE_START = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])|\n(?=\s*(?:[-*|]|\d+\.) )")
_LONG_PARAGRAPH = 400  # a longer one speaks of several things
_WARNS = re.compile(r"(?i)\b(?:not|never|no|without|instead|avoid|fails?|unsupported)\b|n't\b")
_SAME_WORDS = 0.75
_CODE = re.compile(r"```[^\n]*\n(.*?)```|`([^`\n]+ [^`\n]+)`", re.DOTALL)
_SIGNATURE = re.compile(r"^\s+signature: ['\"]?([0-9a-f,]+)", re.MULTILINE)
_COMMAND_START = re.compile(
    r"(?:^|&&)[ \t]*(?:\$ |\w+=\$\()?([a-z.][\w./-]*(?: [a-z][\w:-]*){1,2})", re.MULTILINE
)
_PLUMBING = ("git ", "cd ", "ls ", "cat ", "echo ", "grep ", "if ", "for ", "export ")


class _Document(NamedTuple):
    name: str
    text: str


class Coverage:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def skill_for(self, candidate: Candidate) -> str | None:
        """An installed skill or command whose job the candidate is, rather than one of its many steps."""
        signature = hash_steps(candidate.signature)
        for name, text in self.installed:
            recorded = _SIGNATURE.search(text)
            if recorded:
                if is_same_routine(signature, recorded[1].split(",")):
                    return name
            elif name == candidate.suggested_skill_name or (
                _mentions(text, candidate) and _is_its_job(text, candidate)
            ):
                return name
        return None

    def mention_of(self, candidate: Candidate) -> str | None:
        """The instruction file that already says it, in one place."""
        start, says = (_PARAGRAPH_START, _states) if candidate.plan.rule else (_SECTION_START, _mentions)
        found = (
            name for name, text in self.instructions for part in start.split(text) if says(part, candidate)
        )
        return next(found, None)

    @cached_property
    def instructions(self) -> list[_Document]:
        files = instruction_files(self._workspace)
        own = [_Document(self._workspace.display(path), _text_of(path)) for path in files]
        users = (claude_home() / "CLAUDE.md", codex_home() / "AGENTS.md")
        return own + [_Document(f"your own {path.name}", _text_of(path)) for path in users]

    @cached_property
    def installed(self) -> list[_Document]:
        homes = [base / folder for base in (self._workspace.root, Path.home()) for folder in CLIENT_FOLDERS]
        homes = list(dict.fromkeys([*homes, claude_home(), codex_home()]))
        files = [*self._workspace.shared(SKILLS).glob(f"*/{SKILL_FILE}"), *skill_files(homes)]
        files += (user_store() / SKILLS).glob(f"*/{SKILL_FILE}")
        return [_Document(name_of(path), _text_of(path)) for path in files]


def _text_of(path: Path) -> str:
    try:
        return read_optional(path)
    except (OSError, UserError):
        return ""


def _mentions(text: str, candidate: Candidate) -> bool:
    if candidate.kind not in (ROUTINE, REQUEST):
        return False
    keys = candidate.distinctive or [key for key in candidate.signature if not key.startswith("git ")]
    return bool(keys) and all(_names_step(text, key) for key in keys)


def _states(paragraph: str, candidate: Candidate) -> bool:
    if marks := candidate.distinctive:
        parts = _SENTENCE_START.split(paragraph) if len(paragraph) > _LONG_PARAGRAPH else [paragraph]
        return any(all(_names(part, mark) for mark in marks) for part in parts)
    said = set(content_stems(" ".join(candidate.plan.quotes))) - STOCK_TERMS
    if any(quote.rstrip("。.!?") in paragraph for quote in candidate.plan.quotes):
        return True
    if len(said) < 2 or len(said.intersection(content_stems(paragraph))) < _SAME_WORDS * len(said):
        return False
    # The same words can say the opposite.
    return Instructions([paragraph, *candidate.plan.quotes]).what_stands(paragraph) == paragraph


def _names(text: str, mark: str) -> bool:
    return bool(
        _WARNS.search(text) if mark == WARNING else re.search(rf"(?i)(?<![a-z]){re.escape(mark)}", text)
    )


def _names_step(text: str, key: str) -> bool:
    words = [
        word.lstrip("#")
        for word in key.split()
        if word not in ("edit", "skill", "run", "GET", "POST", "PUT", "PATCH", "DELETE")
    ]
    if not all(word in text for word in words):
        return False
    gap = r"\b(?s:.{0,400}?)\b" if " api " in key else r"\b[^\n`]{0,60}?(?<![\w-])"
    return re.search(gap.join(map(re.escape, words)) + r"\b", text) is not None


def _is_its_job(text: str, candidate: Candidate) -> bool:
    code = "\n".join(block or span for block, span in _CODE.findall(text))
    commands = {found for found in _COMMAND_START.findall(code) if not found.startswith(_PLUMBING)}
    steps = " ".join(candidate.steps).split()
    ours = [
        command
        for command in commands
        if all(word.partition(":")[0] in " ".join(steps) for word in command.split())
    ]
    return len(ours) >= len(commands) / 2 if len(commands) > len(ours) + 1 else True
