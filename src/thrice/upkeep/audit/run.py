"""The audit: reads the documents, and checks them as text, against the repository and against sessions."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from thrice.agents.own_skills import SHIPPED_MARK
from thrice.mining.run import traps_since
from thrice.mining.work import Work
from thrice.mishaps import surviving
from thrice.privacy.redact import Redactor
from thrice.project.documents import Document, read_documents
from thrice.project.inventory import Inventory
from thrice.project.tasks import calls_in
from thrice.text.markdown import BLOCK, SPAN
from thrice.times import stamp
from thrice.upkeep.audit.against_repository.misnamed import check_file_names
from thrice.upkeep.audit.against_repository.references import check_references, known_references
from thrice.upkeep.audit.against_sessions.failing_commands import check_commands
from thrice.upkeep.audit.against_sessions.pitfalls import check_pitfalls
from thrice.upkeep.audit.against_sessions.skill_use import check_use
from thrice.upkeep.audit.as_text.limits import check_limits
from thrice.upkeep.audit.as_text.wording import check_description, check_overlap, check_private_text
from thrice.upkeep.audit.finding import FAILING_COMMAND, HOME_PATH, IGNORE_MARK, UNREADABLE, Audit, Finding
from thrice.upkeep.followed_skills import hand_written_skills
from thrice.upkeep.logged_work import last_scan_took_all_projects, logged_work
from thrice.upkeep.remembered import remembered
from thrice.workspace.mishaps import recording_mishaps
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import Settings, load_settings


def audit(workspace: Workspace, *, ask_git: bool = True) -> Audit:
    """Runs no command from any document. Without `ask_git`, it reads neither the code nor its history."""
    settings, inventory = load_settings(workspace), Inventory(workspace)
    documents = [one for one in read_documents(workspace, inventory.files) if SHIPPED_MARK not in one.text]
    unchecked: list[str] = []
    with recording_mishaps(workspace, "audit"):
        found = [
            *_as_text(documents, inventory),
            *_against_sessions(workspace, settings, documents, inventory),
        ]
        with surviving("the audit against the repository"):
            found += check_file_names(documents, inventory)
            if ask_git:
                found += check_references(documents, inventory, unchecked)
            else:
                found += known_references(documents, inventory)
    ignored = {
        (d.path, number) for d in documents for number, line in enumerate(d.lines, 1) if IGNORE_MARK in line
    }
    redact = Redactor(settings.redact)
    findings = [
        finding._replace(message=redact(finding.message))
        for finding in sorted(found, key=lambda finding: finding[:4])
        if finding[:2] not in ignored
    ]
    return Audit(len(documents), findings, unchecked)


def _as_text(documents: list[Document], inventory: Inventory) -> Iterator[Finding]:
    yield from check_overlap(documents)
    yield from check_limits(documents)
    for document in documents:
        if document.problem:
            yield Finding(document.path, 1, UNREADABLE, f"It cannot be read. {document.problem}")
        is_shared = inventory.has(document.path)  # what git ignores may name its owner's folders
        with surviving("the audit of one file"):
            yield from (f for f in check_private_text(document) if is_shared or f.kind != HOME_PATH)
            yield from check_description(document)


def _against_sessions(
    workspace: Workspace, settings: Settings, documents: list[Document], inventory: Inventory
) -> list[Finding]:
    """The sessions are those that the last scan looked at."""
    all_projects = last_scan_took_all_projects(workspace)
    commands = {part.text for d in documents for part in d.parts(SPAN, BLOCK) if " " in part.text}
    tasks = sorted({call.text for text in commands for call in calls_in(text) if inventory.defines(call)})
    found = remembered(
        workspace,
        "history audit",
        [documents, tasks, settings, all_projects],
        lambda: list(_against_log(workspace, settings, documents, tasks, all_projects)),
        list[Finding],
    )
    mended = {finding[:2] for finding in found if finding.kind == FAILING_COMMAND and finding.fix}
    return found + [finding for finding in check_pitfalls(workspace) if finding[:2] not in mended]


def _against_log(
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
