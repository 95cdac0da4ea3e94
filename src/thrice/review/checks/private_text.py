"""What in a draft may be private. A person must see each, and may say that it can be committed."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from thrice.errors import UserError
from thrice.privacy.names import file_owners, name_pattern
from thrice.privacy.redact import REDACTED, Redactor
from thrice.privacy.second_opinion import suspects_in
from thrice.review.queue.drafts import UPDATE, files_in, target_of
from thrice.workspace.files import read_text
from thrice.workspace.paths import SKILLS, Workspace
from thrice.workspace.person import names_of_colleagues, names_of_person
from thrice.workspace.redaction import redactor_for
from thrice.workspace.skills import Skill, digest

_TELEPHONE = re.compile(r"(?<![\w+:])\+[1-9]\d{0,2}(?:[ -]?\(?\d{2,4}\)?){3,5}\b|\(\d{3}\) \d{3}-\d{4}\b")


class Doubt(NamedTuple):
    value: str
    kind: str
    is_secret: bool  # otherwise it is personal text
    place: str  # where it first stands
    line: int

    @property
    def id(self) -> str:
        """Names the value on a command line without repeating it."""
        return digest(self.value.encode(errors="replace"))[:8]

    def __str__(self) -> str:
        what = f"looks like a secret ({self.kind})" if self.is_secret else f"holds {self.kind}, {self.value}"
        return f"Line {self.line} of {self.place} {what} [{self.id}]"


class DoubtError(UserError):
    """A draft holds something that the person has not cleared."""

    def __init__(self, draft: Skill, doubts: list[Doubt]) -> None:
        self.doubts = doubts
        allow = " ".join(f"--allow {doubt.id}" for doubt in doubts)
        super().__init__(
            "\n".join(f"{doubt}." for doubt in doubts),
            hint=f"Read it with `thrice show {draft.name} --provenance`. To remove a value, run "
            f"`thrice doctor --redact --also ID`, or edit the draft. If it can be committed, add `{allow}`.",
        )


def doubts_about(workspace: Workspace, draft: Skill) -> list[Doubt]:
    """One for each value, in any file of the draft. What the updated file holds is already agreed."""
    redactor = redactor_for(workspace)
    texts = _texts(draft.folder)
    is_update = draft.field("kind") == UPDATE
    agreed = "\n".join(_texts(workspace.shared(SKILLS) / draft.name).values()) if is_update else ""
    if target := target_of(workspace, draft):
        agreed = read_text(target)
    people = {
        "your name": name_pattern(names_of_person(workspace)),
        "a login": name_pattern(file_owners("\n".join(texts.values()))),
        "a colleague's name": name_pattern(names_of_colleagues(workspace), any_case=False),
        "a telephone number": _TELEPHONE,
    }
    found: dict[str, Doubt] = {}
    for path, text in texts.items():
        for start, end, kind, is_secret in _spans(text, redactor, people):
            value = text[start:end]
            if value not in found and value not in agreed:
                line = text.count("\n", 0, start) + 1
                found[value] = Doubt(value, kind, is_secret, workspace.display(path), line)
    return list(found.values())


def _texts(folder: Path) -> dict[Path, str]:
    return {path: read_text(path) for path in files_in(folder) if not path.is_symlink()}


def _spans(
    text: str, redactor: Redactor, people: dict[str, re.Pattern[str]]
) -> Iterator[tuple[int, int, str, bool]]:
    finds = redactor.finds_in(text)
    for find in finds:
        is_secret = find.replacement == REDACTED
        yield find.start, find.end, find.kind if is_secret else f"this {find.kind}", is_secret
    if "\0" in text:  # an image, say: all of it looks random
        return
    others = [(*span, "random text", True) for span in suspects_in(text)]
    others += [(*match.span(), kind, False) for kind, name in people.items() for match in name.finditer(text)]
    yield from (span for span in others if not any(f.start < span[1] and span[0] < f.end for f in finds))
