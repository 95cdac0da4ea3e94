import json

import pytest

from tests.history import test_codex as codex
from tests.history.support import logged, of_kind, payloads, stored, write_lines
from tests.support import Session
from thrice.api import scan

PATCH = "*** Begin Patch\n*** Add File: src/a.txt\n+a\n*** End Patch"
ENDED = codex.record(
    "event_msg",
    type="patch_apply_end",
    call_id="exec-1",
    success=True,
    changes={"/w/app/src/a.txt": {"type": "add", "content": "a\n"}},
)


def write(session, path, content="x", answer="File created successfully"):
    return session.call("Write", {"file_path": path, "content": content}, answer)


@pytest.mark.parametrize("patch", [json.dumps(PATCH), "computed"])
def test_a_patch_inside_a_script_is_one_edit(tmp_path, patch):
    records = [codex.meta(), codex.custom("a", "exec", f"await tools.apply_patch({patch})"), ENDED]
    assert payloads(stored(write_lines(tmp_path / "rollout.jsonl", records)), "edit") == [
        {"new": True, "added": "a", "outcome": "ok", "path": "src/a.txt"}
    ]


@pytest.mark.parametrize(
    ("cwd", "file", "path"),
    [
        ("/w/app", "/w/app/src/a.py", "src/a.py"),
        ("/w/app", "/w/app/.claude/worktrees/x/src/a.py", "src/a.py"),
        ("/w/app/.worktrees/feat/x", "/w/app/.worktrees/feat/x/src/a.py", "src/a.py"),
        ("/w/app/.worktrees/3", "/w/app/src/a.py", "src/a.py"),
        ("D:\\app", "D:\\app\\src\\a.py", "src/a.py"),
        ("/d/app", "D:\\app\\src\\a.py", "src/a.py"),
        ("/w/app", "/w/apple/a.py", None),
        ("/home/dev", "/home/dev/.profile", None),
    ],
)
def test_an_edit_has_one_path_in_every_worktree_of_a_project_that_is_not_here(tmp_path, cwd, file, path):
    assert stored(write(Session(cwd), file).save(tmp_path))[0].payload.get("path") == path


def test_an_edit_in_another_worktree_has_its_path_there(repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "other")
    write(
        write(Session(repo.path / "src"), f"{tmp_path}/other/src/a.txt"),
        f"{repo.path}/b.txt",
        answer="Updated",
    ).save()
    scan(repo.workspace)
    assert [(edit["path"], "new" in edit) for edit in payloads(logged(repo), "edit")] == [
        ("src/a.txt", True),
        ("b.txt", False),
    ]


@pytest.mark.parametrize(
    ("file", "is_kept"),
    [("/tmp/x.py", True), ("/w/app/scratch/x.sh", True), ("/w/app/x.py", False), ("/tmp/x.md", False)],
)
def test_only_a_scratch_script_keeps_its_content(tmp_path, file, is_kept):
    [edit] = stored(
        write(Session("/w/app"), file, "API_TOKEN=hunter2hunter2\n" + "go()\n" * 2000).save(tmp_path)
    )
    content = edit.payload.get("content", "")
    assert bool(content) == is_kept and "hunter2" not in content and len(content) <= 4000


def test_reading_a_skills_file_is_a_use_and_reading_a_draft_is_not(tmp_path):
    session = Session("/w/app").call("Read", {"file_path": "/w/app/.claude/skills/ship/SKILL.md"})
    session.run("cat skills/bake/SKILL.md").call("Read", {"file_path": "/w/app/skills/drafts/no/SKILL.md"})
    session.call("PowerShell", {"command": "Get-Content skills\\knead\\SKILL.md"}).run(
        "git add skills/no/SKILL.md"
    )
    assert of_kind(stored(session.save(tmp_path)), "skill") == ["ship", "bake", "knead"]
