"""Learning from sessions, and adding, finding and importing lessons."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.identity.technologies import languages_among, project_stack
from thrice.lessons.compounding import compound
from thrice.lessons.continuity import continuity_files, parse_continuity
from thrice.lessons.entries import UNKNOWN_PROJECT, Entry, Project, doubt_about, new_entry, parse_kind
from thrice.lessons.learning_store import LearningStore, Origin
from thrice.lessons.mark_files import MarkFile
from thrice.lessons.mined import Review, mined_learnings
from thrice.lessons.recent_work import RecentWork
from thrice.lessons.search import search_learnings
from thrice.lessons.sharing import Withheld, other_project_shares, project_of
from thrice.lessons.solution_store import SolutionStore
from thrice.lessons.words import categorise
from thrice.model.activity import Activity, Fix
from thrice.privacy.redact import Redactor
from thrice.text import one_line
from thrice.times import stamp
from thrice.workspace.clock import now
from thrice.workspace.files import read_text
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import load_settings
from thrice.workspace.user import user_store

MAX_DESCRIPTION_CHARACTERS = 2000
MAX_CATEGORY_CHARACTERS = 40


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
    shares = load_settings(workspace).share_lessons
    Withheld().record(project, shares)
    if own := [activity for activity in activities if activity.project == project.path]:
        recent.note(own)
    learned = Learned()
    if shares:
        paths = {one.project for one in activities}.union(*(fix.projects for fix in fixes))
        sharing = {path for path in paths if path == project.path or other_project_shares(path)}
        activities = [activity for activity in activities if activity.project in sharing]
        fixes = [fix for fix in fixes if sharing.issuperset(fix.projects)]
        learnings = mined_learnings(activities, fixes)
        _add_continuity(learnings, workspace, recent, store)
        added = store.add(learnings, Origin.SCAN) if any(learnings.values()) else 0
        if (activities or fixes or added) and store.directory.exists():
            store.revise(Review(activities, fixes).revise)
            learned = Learned(added, _compound_stored(store, fixes))
    recent.save()
    return learned


def relearn(workspace: Workspace | None, logged: list[Activity], fixes: Sequence[Fix] = ()) -> Learned:
    """Goes over every logged session again, then over every stored learning."""
    store = LearningStore()
    store.require_enabled()
    learned = learn_lessons(workspace, logged, fixes) if workspace else Learned()
    return Learned(learned.learnings, learned.solutions + _compound_stored(store, []))


def _compound_stored(store: LearningStore, fixes: Sequence[Fix]) -> int:
    """Makes solutions from the learnings that can be trusted, and from the fixes behind them."""
    withheld = Withheld()
    trusted = {
        kind: [entry for entry in entries if not (doubt_about(entry) or withheld.hides_learning(entry))]
        for kind, entries in store.active().items()
    }
    return compound(SolutionStore(), fixes, trusted, Redactor(), stamp(now()))


def add_learning(
    kind: str, description: str, project: str = "", category: str = "", workspace: Workspace | None = None
) -> bool:
    """Stores one learning, and says whether it was new. `project` is a name or a repository's path."""
    kind, store = parse_kind(kind), LearningStore()
    store.require_enabled()
    redact = redactor_for(workspace)
    text = _given(redact(description), "learning", MAX_DESCRIPTION_CHARACTERS)
    if not text:
        raise UserError("The learning is empty.", hint="Say what you learned, in a sentence.")
    source, stack = Project.at(one_line(redact(project)) or UNKNOWN_PROJECT), []
    if workspace and not project:
        source, stack = project_of(workspace), _languages(workspace)
        Withheld().record(source, load_settings(workspace).share_lessons)
    category = _given(redact(category), "category", MAX_CATEGORY_CHARACTERS).lower() or categorise(text)
    entry = new_entry(text, source, category, stamp(now()), stack=stack)
    return store.add({kind: [entry]}, Origin.PERSON) > 0


def search_lessons(text: str, limit: int = 10) -> list[dict[str, Any]]:
    """For agents: solutions, then learnings, each with its `type`. Withheld ones are left out."""
    withheld = Withheld()
    found = [
        {"type": "solution", "description": solution.summary, "project": solution.text("source_project")}
        | solution.as_json()
        for solution in SolutionStore().search(text)
        if not withheld.hides(solution.projects, solution.items("repositories"), wholly=False)
    ]
    found += [
        entry | {"type": kind, "doubt": doubt_about(entry) or None}
        for kind, entry in search_learnings(LearningStore(), text)
        if not withheld.hides_learning(entry)
    ]
    return list(map(Redactor().value, found[: max(limit, 0)]))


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


def redactor_for(workspace: Workspace | None) -> Redactor:
    return Redactor(load_settings(workspace).redact if workspace else ())


def _given(text: str, what: str, limit: int) -> str:
    if len(line := " ".join(text.split())) > limit:
        raise UserError(f"The {what} is over {limit:,} characters.", hint="Shorten it.")
    return line


def _add_continuity(
    learnings: dict[str, list[Entry]], workspace: Workspace, recent: RecentWork, store: LearningStore
) -> None:
    texts = [read_text(path) for path in continuity_files(workspace.root)]
    digest = sha256("\0".join([str(store.directory), *texts]).encode()).hexdigest()
    if not texts or (recent.has_read("continuity", digest) and store.directory.exists()):
        return
    redact, project, stack = redactor_for(workspace), project_of(workspace), _languages(workspace)
    # Whole files are redacted, since a private key spans several lines.
    for kind, said in (item for text in texts for item in parse_continuity(redact(text))):
        text = " ".join(redact(said).split())
        learnings[kind].append(new_entry(text, project, categorise(text), stamp(now()), stack=stack))
    recent.mark_read("continuity", digest)


def _languages(workspace: Workspace) -> list[str]:
    return sorted(languages_among(project_stack(workspace.root)))


def _loki_folder() -> Path:
    return Path.home() / ".loki"


def _imports() -> MarkFile:
    return MarkFile(user_store() / "imported.json")
