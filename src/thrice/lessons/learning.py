"""Learning from sessions, and adding, finding and importing lessons."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.identity.technologies import languages_among, project_stack
from thrice.lessons.audience import Audience
from thrice.lessons.compounding import compound
from thrice.lessons.continuity import notes_in
from thrice.lessons.entries import FROM_AGENT, NOTED, UNKNOWN_PROJECT, Project, new_entry, parse_kind
from thrice.lessons.learning_store import LearningStore, Origin
from thrice.lessons.mark_files import MarkFile
from thrice.lessons.mined import fix_updater, is_untied, mined_learnings
from thrice.lessons.recent_work import RecentWork
from thrice.lessons.search import search_learnings
from thrice.lessons.sharing import project_of, record_setting, setting_of
from thrice.lessons.solution_store import SolutionStore
from thrice.lessons.topics import categorise
from thrice.model.activity import Activity, Fix
from thrice.privacy.redact import Redactor
from thrice.text import one_line
from thrice.times import stamp
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.clock import now
from thrice.workspace.paths import Workspace, workspace_at
from thrice.workspace.redaction import redactor_for
from thrice.workspace.user import user_store

MAX_DESCRIPTION_CHARACTERS = 2000
MAX_CATEGORY_CHARACTERS = 40
UNREVIEWED = "the person has not reviewed it"
# The other fields tell of other projects, and the person was not shown them when sharing.
_FOR_AGENTS = (
    *("type", "description", "project", "category", "timestamp", "doubt"),
    *("id", "title", "tags", "symptoms", "root_cause", "prevention", "confidence", "solution", "context"),
)


class Learned(NamedTuple):
    learnings: int = 0
    solutions: int = 0


class Imported(NamedTuple):
    learnings: int
    solutions: int
    already_stored: int
    skipped: list[str]


def learn_lessons(workspace: Workspace, activities: list[Activity], fixes: Sequence[Fix] = ()) -> Learned:
    """Learns from these sessions and fixes, and from CONTINUITY.md. Doing it again adds nothing."""
    store = LearningStore()
    if not store.settings.enabled:
        return Learned()
    project, recent = project_of(workspace), RecentWork(workspace)
    if own := [activity for activity in activities if activity.project == project.path]:
        recent.note(own)
    recent.save()
    if record_setting(workspace) is False:
        return Learned()
    paths = {one.project for one in activities}.union(*(fix.projects for fix in fixes)) - {project.path}
    refusing = {path for path in paths if setting_of(workspace_at(path)) is False}
    activities = [activity for activity in activities if activity.project not in refusing]
    fixes = [fix for fix in fixes if refusing.isdisjoint(fix.projects)]
    learnings = mined_learnings(activities, fixes)
    if notes := notes_in(workspace.root, redactor_for(workspace)):
        stack = _languages(workspace)
        for kind, text in notes:
            entry = new_entry(text, project, categorise(text), stamp(now()), stack=stack, source=NOTED)
            learnings[kind].append(entry)
    added = store.add(learnings, Origin.SCAN) if any(learnings.values()) else 0
    if not (activities or fixes or added or _has_untied_fix(store, project)) or not store.directory.exists():
        return Learned()
    store.revise(fix_updater(fixes, _trap_candidates(workspace), project.path))
    return Learned(added, _compound_stored(store, fixes))


def relearn(workspace: Workspace | None, logged: list[Activity], fixes: Sequence[Fix] = ()) -> Learned:
    """Goes over every logged session again, then over every stored learning."""
    store = LearningStore()
    store.require_enabled()
    learned = learn_lessons(workspace, logged, fixes) if workspace else Learned()
    return Learned(learned.learnings, learned.solutions + _compound_stored(store, []))


def _compound_stored(store: LearningStore, fixes: Sequence[Fix]) -> int:
    """Makes solutions from the learnings that nothing rules out, and from the fixes behind them."""
    audience = Audience(None)
    usable = {
        kind: [entry for entry in entries if not audience.is_ruled_out(entry)]
        for kind, entries in store.active().items()
    }
    return compound(SolutionStore(), fixes, usable, Redactor(), stamp(now()))


def _has_untied_fix(store: LearningStore, project: Project) -> bool:
    """Earlier releases did not note which trap a fix belongs to, so no decision would reach it."""
    return any(is_untied(entry, project.path) for entries in store.active().values() for entry in entries)


def _trap_candidates(workspace: Workspace) -> dict[str, list[str]]:
    traps = (one for one in CandidateStore(workspace).by_id.values() if one.kind == "trap")
    return {one.cluster_id: list(map(" ".join, (one.signature, *one.aliases))) for one in traps}


def add_learning(
    kind: str,
    description: str,
    project: str = "",
    category: str = "",
    workspace: Workspace | None = None,
    *,
    by_agent: bool = False,
) -> bool:
    """Stores one learning, and says whether it was new. `project` is a name or a repository's path.

    What the person adds is shared. What an agent adds waits for them, as what a scan learns does.
    """
    kind, store = parse_kind(kind), LearningStore()
    store.require_enabled()
    redact = redactor_for(workspace)
    text = _given(redact(description), "learning", MAX_DESCRIPTION_CHARACTERS)
    if not text:
        raise UserError("The learning is empty.", hint="Say what you learned, in a sentence.")
    source, stack = Project.at(one_line(redact(project)) or UNKNOWN_PROJECT), []
    if workspace and not project:
        source, stack = project_of(workspace), _languages(workspace)
        record_setting(workspace)
    category = _given(redact(category), "category", MAX_CATEGORY_CHARACTERS).lower() or categorise(text)
    origin = {"source": FROM_AGENT} if by_agent else {"shared": bool(source.path)}
    entry = new_entry(text, source, category, stamp(now()), stack=stack, **origin)
    return store.add({kind: [entry]}, Origin.PERSON) > 0


def search_lessons(text: str, limit: int = 10, workspace: Workspace | None = None) -> list[dict[str, Any]]:
    """For agents: solutions, then learnings, each with its `type`. Only shared ones, and this project's."""
    store, audience = LearningStore(), Audience(workspace)
    if not store.settings.enabled:
        return []
    found = [
        {"type": "solution", "description": solution.summary, "project": solution.text("source_project")}
        | solution.as_json()
        | {"doubt": None if audience.hears_solution(solution) else UNREVIEWED}
        for solution in SolutionStore().search(text)
        if audience.may_find_solution(solution)
    ]
    found += [
        entry
        | {"type": kind, "doubt": None if audience.hears(entry) else UNREVIEWED}
        | {"project": audience.origin_of(entry)}
        for kind, entry in search_learnings(store, text)
        if audience.may_find(entry)
    ]
    shown = [{key: one[key] for key in _FOR_AGENTS if key in one} for one in found[: max(limit, 0)]]
    return list(map(redactor_for(workspace).value, shown))


def import_lessons(source: Path, workspace: Workspace | None = None) -> Imported:
    """Merges, so after a crash or a full disk it can simply be run again."""
    from thrice.lessons.importing import import_solutions, read_bundle

    store = LearningStore()
    store.require_enabled()
    bundle = read_bundle(source, redactor_for(workspace))
    offered = sum(map(len, bundle.learnings.values())) + len(bundle.solutions)
    learnings = store.add(bundle.learnings, Origin.IMPORT)
    solutions = import_solutions(SolutionStore(), bundle.solutions) if bundle.solutions else 0
    if source.resolve() in (_loki_folder().resolve(), (_loki_folder() / "learnings").resolve()):
        _imports().add(["loki"])
    return Imported(learnings, solutions, offered - learnings - solutions, bundle.skipped)


def loki_hint() -> str:
    loki = _loki_folder()
    found = any(loki.glob("learnings/*.jsonl")) or any(loki.glob("solutions/*/*.md"))
    if not found or "loki" in _imports().read():
        return ""
    return "Loki Mode's lessons are in ~/.loki. Bring them in with `thrice memory import ~/.loki`."


def _given(text: str, what: str, limit: int) -> str:
    if len(line := " ".join(text.split())) > limit:
        raise UserError(f"The {what} is over {limit:,} characters.", hint="Shorten it.")
    return line


def _languages(workspace: Workspace) -> list[str]:
    return sorted(languages_among(project_stack(workspace.root)))


def _loki_folder() -> Path:
    return Path.home() / ".loki"


def _imports() -> MarkFile:
    return MarkFile(user_store() / "imported.json")
