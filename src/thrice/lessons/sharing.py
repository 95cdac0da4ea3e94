"""What a project says about its lessons: its `share_lessons` setting, and its decisions on traps."""

from thrice.errors import UserError
from thrice.lessons.entries import Project, fingerprint
from thrice.lessons.mark_files import MarkFile
from thrice.privacy.redact import Redactor
from thrice.workspace.decisions import read_decisions, standing
from thrice.workspace.git import Git
from thrice.workspace.locks import locked
from thrice.workspace.paths import SETTINGS, Workspace
from thrice.workspace.settings import load_settings
from thrice.workspace.user import user_store

TURNED_DOWN = frozenset(("rejected", "retired"))


def project_of(workspace: Workspace) -> Project:
    return Project.at(Redactor()(str(workspace.project)))


def setting_of(workspace: Workspace | None) -> bool | None:
    """Its `share_lessons`. A refusal in any worktree counts, and so do settings that cannot be read."""
    if workspace is None:
        return None
    try:
        settings = {one.root: load_settings(one).share_lessons for one in workspace.checkouts()}
    except (UserError, OSError):
        return False
    return False if False in settings.values() else settings[workspace.root]


def verdicts_in(workspace: Workspace) -> dict[str, str]:
    """The latest decision on each trap in any worktree, by every name that the decision has for it."""
    decisions = dict.fromkeys(line for one in workspace.checkouts() for line in read_decisions(one))
    return {
        name: decision.action
        for decision in standing(sorted(decisions, key=lambda decision: decision.ts))
        if decision.kind != "update" and decision.action != "submitted"
        for name in (decision.cluster_id, *decision.merged, *decision.signature)
    }


def last_verdicts_in(path: str) -> dict[str, str]:
    """What a project had turned down when it was last seen, for when its decisions are out of reach."""
    return dict.fromkeys(_turned_down(path).read(), "rejected")


def record_verdicts(workspace: Workspace) -> None:
    names = {name for name, action in verdicts_in(workspace).items() if action in TURNED_DOWN}
    if names != (file := _turned_down(project_of(workspace).path)).read():
        file.write(names)


def withheld_projects() -> MarkFile:
    """Those that said `false` when last seen, which holds after their folder has moved or gone."""
    return MarkFile(user_store() / "withheld.json")


def sharing_projects() -> MarkFile:
    """Those in which the person wrote `true`."""
    return MarkFile(user_store() / "sharing.json")


def record_setting(workspace: Workspace) -> bool | None:
    """Notes this project's `share_lessons` in the user's store, and returns it."""
    setting, path = load_settings(workspace).share_lessons, project_of(workspace).path
    shares = bool(setting) and _is_own_setting(workspace)
    refuses = setting_of(workspace) is False
    for file, belongs in ((withheld_projects(), refuses), (sharing_projects(), shares)):
        if belongs != (path in file.read()):
            with locked(file.path.with_suffix(".lock")):
                file.write(file.read() | {path} if belongs else file.read() - {path})
    return setting


def _turned_down(path: str) -> MarkFile:
    return MarkFile(user_store() / "turned-down" / f"{fingerprint(path)}.json")


def _is_own_setting(workspace: Workspace) -> bool:
    """A cloned repository must not be able to put its notes into the person's other projects."""
    git = Git(workspace.root)
    edits = git.attempt("diff", "--name-only", "-Gshare.lessons", "HEAD", "--", SETTINGS)[1]
    options = ("-1", "--no-show-signature", "--format=<%ae>", "-i", "-Gshare.lessons")
    author = git.attempt("log", *options, "--", SETTINGS)[1]
    if edits or not git.tracked(SETTINGS):
        return workspace.shared(SETTINGS).resolve() == workspace.shared(SETTINGS)  # no link leads to it
    return bool(author) and author in git.attempt("var", "GIT_AUTHOR_IDENT")[1]
