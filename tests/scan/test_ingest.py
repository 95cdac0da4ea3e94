"""What a scan takes in: one project under many paths, history wherever it lies, and an older log."""

import shutil

import msgspec
import pytest

from tests.history import test_codex as codex
from tests.history.support import logged, runs, write_lines
from tests.support import Repo, Session
from thrice.api import ScanOptions, scan
from thrice.model.events import Event, content_hash, event_id
from thrice.workspace.projects import Project


def work_in(folder, command="make bake", output="", branch="main"):
    session = Session(folder).say("bake").run(command, output)
    for record in session.records:
        record["gitBranch"] = branch
    return session.save()


def ours(repo):
    return sorted(command for command, _ in runs([event for event in logged(repo) if not event.project]))


def test_a_removed_worktree_is_known_by_its_branch_and_an_unrelated_folder_is_not(repo, tmp_path):
    repo.git("worktree", "add", "-q", "-b", "rye-starter", tmp_path / "rye")
    repo.git("worktree", "remove", tmp_path / "rye")
    work_in(tmp_path / "rye", "make a", branch="rye-starter")
    work_in(tmp_path / "rye", "make b")
    work_in(tmp_path / "other", "make c")
    work_in(tmp_path / "third", "make d", branch="their-topic")
    intake = scan(repo.workspace).intake
    assert ours(repo) == ["make a", "make b"]
    assert intake.lost_folders == {str(tmp_path / "other"): 1, str(tmp_path / "third"): 1}


def test_a_renamed_folder_is_known_by_a_commit_that_was_made_there(repo, tmp_path):
    work_in(tmp_path / "old", "git commit -m x", f"[main {repo.git('rev-parse', '--short', 'HEAD')}] Start")
    work_in(tmp_path / "other", "git commit -m y", "[main 1234567] Start")
    scan(repo.workspace)
    assert ours(repo) == ["git commit -m x"]


@pytest.mark.parametrize(("remote", "expected"), [("shop/app", ["make a"]), ("else/app", [])])
def test_a_remote_outweighs_a_branch(repo, home, remote, expected):
    repo.git("remote", "add", "origin", "git@example.com:shop/app.git")
    repo.git("branch", "rye-starter")
    git = {"repository_url": f"https://example.com/{remote}", "branch": "main" if expected else "rye-starter"}
    write_lines(home / ".codex/sessions/r.jsonl", [codex.meta(git=git), *codex.ran("a", "make a")])
    scan(repo.workspace)
    assert ours(repo) == expected


def test_a_folder_that_is_still_there_is_never_taken_on_a_clue(repo, tmp_path):
    repo.git("branch", "rye-starter")
    (tmp_path / "notes").mkdir()
    work_in(tmp_path / "notes", branch="rye-starter")
    intake = scan(repo.workspace).intake
    assert (ours(repo), intake.lost_folders, intake.sessions_elsewhere) == ([], {}, 1)


@pytest.mark.parametrize("was_logged", [False, True])
def test_skipped_sessions_are_counted_aloud_and_read_once_claimed(repo, tmp_path, was_logged):
    work_in(tmp_path / "trees/a", "make a")
    work_in(tmp_path / "trees/b", "make b")
    if was_logged:
        scan(repo.workspace, ScanOptions(all_projects=True))
    assert "Skipped 2 sessions whose folder is gone" in repo.thrice("status").stderr
    assert not repo.thrice("status").stderr and repo.json("scan")["lost_folders"]  # it is said once
    assert repo.json("scan", "--claim", tmp_path / "trees")["lost_folders"] == {}
    assert ours(repo) == ["make a", "make b"]
    assert len(runs(logged(repo))) == 2 and not repo.thrice("status").stderr


def test_a_folder_can_be_claimed_before_the_first_scan(repo):
    work_in("C:\\src\\app\\web")
    repo.thrice("scan", "--claim", "C:\\src\\app\\")
    assert ours(repo) == ["make bake"]


@pytest.mark.parametrize("folder", ["/", "~", ""])
def test_a_claim_of_everything_is_refused(repo, folder):
    assert "--all-projects" in repo.thrice("scan", "--claim", folder, status=1).stderr


def test_other_spellings_of_a_checkout_are_this_project(repo, tmp_path):
    (tmp_path / "link").symlink_to(repo.path)
    project = Project(str(repo.workspace.common_dir), ("/mnt/d/app",))
    for root, below in (
        (f"{tmp_path}/link", "/src"),
        ("D:\\app", "\\src"),
        ("\\\\wsl$\\Ubuntu" + str(repo.path).replace("/", "\\"), "\\src"),
    ):
        assert project.place_of(root + below) == (root, "")
    assert project.place_of("D:\\apple").project


@pytest.mark.parametrize(
    ("file", "settings", "folder"),
    [
        (".devcontainer/devcontainer.json", '{"workspaceFolder": "/workspaces/repo"}', "/workspaces/repo"),
        (".devcontainer.json", '{"image": "a//b", // "workspaceFolder": "/old"\n}', "/workspaces/project"),
        (
            ".devcontainer/gpu/devcontainer.json",
            '{/* ours */ "workspaceFolder": "/srv/${localWorkspaceFolderBasename}/",}',
            "/srv/project",
        ),
        (".devcontainer.json", '{"workspaceFolder": "/workspaces/project/web"}', "/workspaces/project"),
        (".devcontainer.json", '{"workspaceFolder": "/srv/${localEnv:UNSET:shop}"}', "/srv/shop"),
    ],
)
def test_work_in_the_devcontainer_counts_even_if_a_scan_skipped_it(repo, file, settings, folder):
    Session(folder).run("make a").edit("web/a.py").save()
    work_in(f"{folder}-2", "make b")
    assert scan(repo.workspace).intake.sessions_elsewhere == 2
    repo.write(file, settings)
    scan(repo.workspace)
    assert ours(repo) == ["make a"]
    assert [event.payload["path"] for event in logged(repo) if event.event == "edit"] == ["web/a.py"]


@pytest.mark.parametrize("folder", ["/", "/workspaces", "/home/node", "relative", "/${unknown}"])
def test_a_devcontainer_cannot_take_in_every_project(repo, folder):
    repo.write(".devcontainer.json", f'{{"workspaceFolder": "{folder}"}}')
    work_in(f"{folder.rstrip('/')}/other")
    scan(repo.workspace)
    assert ours(repo) == []


@pytest.mark.parametrize(("is_replaced", "expected"), [(False, ["make bake"]), (True, [])])
def test_a_checkout_that_moves_after_init_keeps_its_sessions(repo, tmp_path, is_replaced, expected):
    repo.thrice("init")
    work_in(repo.path / "src")
    moved = Repo(repo.path.rename(tmp_path / "renamed"))
    if is_replaced:
        Repo.create(repo.path)
    scan(moved.workspace)
    assert ours(moved) == expected


def test_history_is_found_through_links_and_in_the_clients_other_folders(repo, home, tmp_path):
    repo.session().run("make a").save(tmp_path / "synced")
    repo.session().run("make b").save(home / ".config/claude/projects/p")
    (home / ".claude/projects").mkdir(parents=True)
    (home / ".claude/projects/p").symlink_to(tmp_path / "synced")
    (tmp_path / "synced/loop").symlink_to(home / ".claude/projects")
    assert scan(repo.workspace).intake.files == {"claude": 2}


def test_an_earlier_releases_log_is_revised_and_its_hashes_hold(repo):
    session = repo.session().say("<task-notification></task-notification>\nRead the output file")
    session.run("make test | tail", "3 failed").run("make same").say("Never bake cold").save()
    notice, piped, _, same, *_ = session.records

    def as_logged(record, kind, **payload):
        key = record["uuid"] if kind == "prompt" else record["message"]["content"][0]["id"]
        fields = {"id": event_id("claude", key), "session": session.id, "v": 1}
        return Event(record["timestamp"], "claude", kind, "", payload, **fields)

    before = [
        as_logged(notice, "prompt", text="Read the output file"),
        as_logged(piped, "shell", command="make test | tail", outcome="ok"),
        as_logged(same, "shell", command="make same", outcome="ok"),
    ]
    repo.write("memory/patterns/PATTERNS.jsonl", msgspec.json.Encoder().encode_lines(before))
    intake = scan(repo.workspace).intake
    assert (intake.new_events, intake.revised_events) == (1, 2)
    after = logged(repo)
    assert [event.event for event in after] == ["tool", "shell", "shell", "prompt"]
    assert runs(after) == [("make test | tail", "failed"), ("make same", "ok")]
    assert list(map(content_hash, after[:3])) == list(map(content_hash, before))
    written = repo.events()
    shutil.rmtree(repo.workspace.state / "cache")
    scan(repo.workspace)
    assert repo.events() == written
