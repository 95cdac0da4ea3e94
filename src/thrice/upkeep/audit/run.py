"""The audit: reads the documents, and checks them as text, against the repository and against history."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from thrice.mining.run import traps_since
from thrice.mining.work import Work
from thrice.mishaps import surviving
from thrice.privacy.redact import Redactor
from thrice.project.documents import Document, read_documents
from thrice.project.inventory import Inventory
from thrice.project.tasks import calls_in
from thrice.text.markdown import BLOCK, SPAN
from thrice.times import stamp
from thrice.upkeep.audit.against_repository.references import check_references
from thrice.upkeep.audit.against_sessions.failing_commands import check_commands
from thrice.upkeep.audit.against_sessions.pitfalls import check_pitfalls
from thrice.upkeep.audit.against_sessions.skill_use import check_use
from thrice.upkeep.audit.as_text.wording import (
    check_description,
    check_length,
    check_overlap,
    check_private_text,
)
from thrice.upkeep.audit.finding import FAILING_COMMAND, HOME_PATH, UNREADABLE, Finding
from thrice.upkeep.followed_skills import hand_written_skills
from thrice.upkeep.logged_work import last_scan_took_all_projects, logged_work
from thrice.upkeep.remembered import remembered
from thrice.workspace.mishaps import recording_mishaps
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import Settings, load_settings

IGNORE_MARK = "thrice: ignore"


class Audit(NamedTuple):
    documents: list[Document]
    findings: list[Finding]  # by path and line
    watched: list[str]  # the files that were read
    named: list[str]  # those that were only looked for


def audit(workspace: Workspace) -> Audit:
    """Runs no command from any document. The history is what the last scan looked at."""
    with recording_mishaps(workspace, "audit"):
        return _audit(workspace)


def _audit(workspace: Workspace) -> Audit:
    all_projects = last_scan_took_all_projects(workspace)
    settings, inventory = load_settings(workspace), Inventory(workspace)
    documents = read_documents(workspace, inventory.files)
    found = list(check_overlap(documents))
    for document in documents:
        if document.problem:
            found.append(Finding(document.path, 1, UNREADABLE, f"It cannot be read. {document.problem}"))
        is_shared = inventory.has(document.path)  # what git ignores may name its owner's folders
        with surviving("the audit of one file"):
            found += [f for f in check_private_text(document) if is_shared or f.kind != HOME_PATH]
            found += [*check_description(document), *check_length(document)]
            found += check_references(document, inventory)
    calls = {call for d in documents for part in d.parts(SPAN, BLOCK) for call in calls_in(part.text)}
    tasks = sorted(call.text for call in calls if inventory.defines(call))
    found += remembered(
        workspace,
        "history audit",
        [documents, tasks, settings, all_projects],
        lambda: list(_against_history(workspace, settings, documents, tasks, all_projects)),
        list[Finding],
    )
    mended = {finding[:2] for finding in found if finding.kind == FAILING_COMMAND and finding.fix}
    found += [finding for finding in check_pitfalls(workspace, documents) if finding[:2] not in mended]
    lines, redact = {d.path: d.text.split("\n") for d in documents}, Redactor(settings.redact)
    findings = [
        finding._replace(message=redact(finding.message))
        for finding in sorted(found, key=lambda finding: finding[:4])
        if not any(IGNORE_MARK in line for line in lines[finding.path][finding.line - 1 : finding.line])
    ]
    return Audit(documents, findings, sorted({*lines, *inventory.task_files}), sorted(inventory.asked))


def _against_history(
    workspace: Workspace, settings: Settings, documents: list[Document], tasks: list[str], all_projects: bool
) -> Iterator[Finding]:
    work = logged_work(workspace, all_projects=all_projects) if documents else Work([])
    if not work.events:
        return
    # Counted back from the latest work, so that the result does not move with the clock.
    since = stamp(datetime.fromisoformat(work.events[-1].ts) - timedelta(days=settings.routine_days))
    with surviving("the audit of failing commands"):
        traps = traps_since(work, since)
        yield from (found for d in documents for found in check_commands(d, traps, work.steps, tasks))
    by_file = {workspace.shared(document.path).resolve(): document for document in documents}
    for followed in hand_written_skills(workspace):
        document = by_file.get(followed.skill.file.resolve())
        if document and document.loads_by_itself:
            with surviving("the audit of one skill's use"):
                yield from check_use(document, documents, followed, work, settings.unused_days)
