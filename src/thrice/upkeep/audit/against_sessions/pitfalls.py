"""A trap in one of a skill's own steps belongs in that skill, and not in a rule of its own."""

from collections.abc import Iterator

from thrice.drafting.render import plan_of
from thrice.mining.steps.roles import Role, check_of, role_of
from thrice.model.candidates import COVERED, RULE, Candidate
from thrice.project.documents import Document, read_documents
from thrice.text.markdown import BLOCK, SPAN
from thrice.text.words import words_of
from thrice.upkeep.audit.finding import PITFALL, Finding, Fix
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace


def skill_for_pitfall(workspace: Workspace, candidate: Candidate) -> str | None:
    """The skill that a candidate is offered as an update to. Only a tracked file can be updated."""
    owner = _owner_of(candidate, read_documents(workspace)) if _may_belong(candidate) else None
    return owner[0].name if owner and Git(workspace.root).tracked(f":(literal){owner[0].path}") else None


def check_pitfalls(workspace: Workspace) -> Iterator[Finding]:
    """The traps that the last scan left to a skill, and that the skill does not yet warn of."""
    traps = [
        trap for trap in CandidateStore(workspace).ranked() if trap.state == COVERED and _may_belong(trap)
    ]
    documents = read_documents(workspace) if traps else []  # the same as the scan chose among
    for trap in traps:
        owner = _owner_of(trap, documents)
        if owner and owner[0].name == trap.covered_by and not _warns_of(trap, owner[0]):
            fix = Fix(plan_of(trap).rule, evidence=tuple(trap.members), subject=trap.signature[0])
            message = f"It leaves out a pitfall of this step: {plan_of(trap).rule} {trap.why}"
            yield Finding(owner[0].path, owner[1], PITFALL, message, fix)


def _may_belong(trap: Candidate) -> bool:
    """A check or an everyday command is run for any work, so its traps belong to no skill."""
    is_special = role_of(trap.subject) is Role.SPECIFIC and not check_of(trap.subject)
    return trap.kind == RULE and not trap.lead and is_special


def _owner_of(trap: Candidate, documents: list[Document]) -> tuple[Document, int] | None:
    """The only skill or slash command that holds the failing step, and the line that does."""
    lines = [(d, _line_of(trap.subject, d)) for d in reversed(documents) if d.name and d.path.endswith(".md")]
    owners = {document.name: (document, line) for document, line in lines if line}
    return owners.popitem()[1] if len(owners) == 1 else None


def _line_of(key: str, document: Document) -> int:
    wanted = f" {' '.join(words_of(key))} "
    for part in document.parts(BLOCK, SPAN):
        if wanted in f" {' '.join(word for word in words_of(part.text) if word != 'run' or word in key)} ":
            return part.line
    return 0


def _warns_of(trap: Candidate, document: Document) -> bool:
    """Whether it names the words that the fix adds or leaves out."""
    marks = [mark.lower() for mark in trap.distinctive]
    return all(mark in document.text.lower() for mark in marks) or plan_of(trap).rule in document.text
