import os
import shutil
import subprocess
from pathlib import Path

import pytest
import skills_ref

from tests.review.drafts import (
    RULE,
    actions,
    bullet,
    candidate_of,
    cluster_of,
    git_hook,
    make_draft,
    make_update,
    replace_in,
    snapshot,
)
from tests.support import Repo
from thrice.errors import UserError
from thrice.review.checks.validation import validate_workspace
from thrice.review.decisions.approve import approve_draft, submit_draft
from thrice.review.decisions.reject import reject_draft
from thrice.review.queue.drafts import find_draft, pending_drafts
from thrice.workspace.skills import digest


def approve(repo, name="ship-pots", **options):
    return approve_draft(repo.workspace, name, **options)


def assert_refused(repo, words, **options):
    before = snapshot(repo)
    with pytest.raises(UserError, match=words) as refusal:
        approve(repo, **options)
    assert snapshot(repo) == before
    assert not (repo.workspace.state / "journal").exists()
    return refusal.value


def test_untracked_draft_is_committed_moved_linked_and_logged(repo):
    provenance = (make_draft(repo) / "PROVENANCE.md").read_bytes()
    approve(repo)

    assert repo.git("status", "--porcelain") == ""
    assert (repo.path / "skills/ship-pots/PROVENANCE.md").read_bytes() == provenance
    assert "status:" not in repo.read("skills/ship-pots/SKILL.md")
    assert skills_ref.validate(repo.path / "skills/ship-pots") == []
    followed = repo.git("log", "--follow", "--name-only", "--format=", "--", "skills/ship-pots/SKILL.md")
    assert followed.split() == ["skills/ship-pots/SKILL.md", "skills/drafts/ship-pots/SKILL.md.draft"]
    trailers = repo.git("log", "-1", "--format=%(trailers)")
    assert f"Thrice-Cluster: {cluster_of('ship-pots')}" in trailers
    assert f"Thrice-Provenance: {digest(provenance)}" in trailers
    for folder in (".claude", ".agents"):
        assert repo.git("show", f"HEAD:{folder}/skills/ship-pots") == "../../skills/ship-pots"
    assert (actions(repo), candidate_of(repo).state) == (["approved"], "approved")
    assert repo.events()[-1]["event"] == "skill-approved"


def test_wrong_folder_depth_agents_find_only_the_approved_skill(repo):
    make_draft(repo)
    make_draft(repo, "glaze-pots")
    approve(repo)
    for folder in (".claude/skills", ".agents/skills"):
        assert [path.name for path in (repo.path / folder).iterdir()] == ["ship-pots"]
        found = [
            Path(top).name
            for top, _, files in os.walk(repo.path / folder, followlinks=True)
            if "SKILL.md" in files
        ]
        assert found == ["ship-pots"]


def test_untracked_draft_that_gitignore_covers_is_approved_with_local_links(repo):
    repo.write(".gitignore", "skills/drafts/\n.claude/\n")
    repo.commit("Ignore")
    make_draft(repo, file="SKILL.md.draft")
    repo.write("skills/drafts/ship-pots/.DS_Store", b"\0")
    approve(repo)
    assert repo.git("ls-files", "skills", ".claude").split() == [
        "skills/.gitattributes",
        "skills/ship-pots/PROVENANCE.md",
        "skills/ship-pots/SKILL.md",
    ]
    assert (repo.path / ".claude/skills/ship-pots/SKILL.md").is_file()


@pytest.mark.parametrize("taken", ["skills/ship-pots/SKILL.md", ".claude/skills/ship-pots/SKILL.md"])
def test_untracked_draft_name_clash_is_refused_before_anything_moves(repo, taken):
    make_draft(repo)
    repo.write(taken, "Mine.")
    assert_refused(repo, "already exists")


def test_other_staged_work_stays_staged_and_uncommitted(repo):
    make_draft(repo)
    repo.write("README.md", "Staged\n")
    repo.git("add", "README.md")
    approve(repo)
    assert repo.git("status", "--porcelain") == "M  README.md"
    assert repo.git("show", "HEAD:README.md") == "# Project"


@pytest.mark.parametrize("refuses", ["true", "git diff --cached --name-only | grep -q DECISIONS"])
def test_git_hook_that_fails_either_commit_rolls_back_and_is_quoted(repo, refuses):
    make_draft(repo)
    repo.write("notes.txt", "Staged\n")
    repo.git("add", "notes.txt")
    git_hook(repo, f"if {refuses}; then echo 'lint says no'; exit 1; fi")
    assert_refused(repo, "lint says no")


def test_git_hook_that_edits_and_restages_leaves_a_clean_status(repo):
    make_draft(repo)
    git_hook(repo, 'for f in $(find skills -name SKILL.md); do echo Tidied >>"$f"; git add -f "$f"; done')
    approve(repo)
    assert repo.git("status", "--porcelain") == ""
    assert "Tidied" in repo.git("show", "HEAD:skills/ship-pots/SKILL.md")


def test_git_hook_that_rewrites_provenance_rolls_back(repo):
    make_draft(repo)
    git_hook(repo, 'for f in $(find skills -name PROVENANCE.md); do echo >>"$f"; git add -f "$f"; done')
    assert_refused(repo, "rewrote PROVENANCE.md")


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_signing_signs_both_commits(repo, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    for key, value in {
        "commit.gpgsign": "true",
        "gpg.format": "ssh",
        "user.signingkey": tmp_path / "key",
    }.items():
        repo.git("config", key, value)
    make_draft(repo)
    approve(repo)
    assert all("SSH SIGNATURE" in repo.git("cat-file", "commit", commit) for commit in ("HEAD", "HEAD^"))


def test_signing_that_fails_rolls_back(repo):
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "false")
    make_draft(repo)
    assert_refused(repo, "failed to sign")


def test_index_lock_is_explained_and_never_deleted(repo):
    make_draft(repo)
    lock = repo.write(".git/index.lock", "")
    assert_refused(repo, "index.lock")
    assert lock.exists()


def test_merge_in_progress_is_refused(repo):
    repo.git("switch", "-qc", "side")
    repo.write("side.txt", "")
    repo.commit("Side")
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    make_draft(repo)
    assert_refused(repo, "merge is in progress")


def test_uncommitted_edits_to_the_decisions_file_are_refused(repo):
    make_draft(repo)
    repo.write("memory/DECISIONS.md", "Half a thought\n")
    assert_refused(repo, "uncommitted changes")


def test_other_text_in_the_decisions_file_keeps_its_bytes(repo):
    original = b"\xef\xbb\xbf# Ours\r\n\r\nCaf\xe9 notes"
    repo.write("memory/DECISIONS.md", original)
    repo.commit("Notes")
    make_draft(repo)
    approve(repo)
    written = (repo.path / "memory/DECISIONS.md").read_bytes()
    assert written.startswith(original + b"\r\n- 2026") and written.endswith(b"-->\r\n")


def test_unknown_author_is_told_how_to_say_who_they_are(repo, home):
    make_draft(repo)
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    assert "user.name" in assert_refused(repo, "who you are").hint


def test_first_commit_of_a_repository_can_be_an_approval_and_can_roll_back(tmp_path):
    repo = Repo(tmp_path)
    repo.git("init", "-q")
    make_draft(repo)
    git_hook(repo, "! git diff --cached --name-only | grep -q DECISIONS")
    assert_refused(repo, "git commit failed")
    git_hook(repo, "true")
    approve(repo)
    assert repo.git("log", "--format=%s").splitlines() == ["Approve skill ship-pots", "Draft ship-pots"]


def test_subjects_follow_a_project_that_uses_conventional_commits(repo):
    repo.git("commit", "--amend", "-qm", "feat: start")
    make_draft(repo)
    approve(repo)
    assert repo.git("log", "-1", "--format=%s") == "chore: approve skill ship-pots"


def test_no_commit_stops_at_staging_for_several_drafts(repo):
    head = repo.git("rev-parse", "HEAD")
    for name in ("ship-pots", "glaze-pots"):
        make_draft(repo, name)
        approve(repo, name, commits=False)
    assert repo.git("rev-parse", "HEAD") == head
    status = repo.git("status", "--porcelain").splitlines()
    assert {line[:2] for line in status} == {"A "}
    assert "A  skills/glaze-pots/SKILL.md" in status and not any("drafts" in line for line in status)


def test_digest_binds_approval_to_every_file_that_was_shown(repo):
    make_draft(repo)
    shown = find_draft(repo.workspace, "ship-pots").digest
    repo.write("skills/drafts/ship-pots/scripts/extra.sh", "kiln wipe\n")
    for stale in (shown, "", find_draft(repo.workspace, "ship-pots").digest[:3]):
        assert_refused(repo, "not the text that was shown", shown=stale)
    approve(repo, shown=find_draft(repo.workspace, "ship-pots").digest[:12])
    assert "extra.sh" in repo.git("ls-files", "skills/ship-pots")


@pytest.mark.parametrize("file", ["SKILL.md", "commands.md"])
def test_pasted_secret_is_refused_without_being_quoted(repo, file):
    secret = "ghp_" + "Zq7x" * 9
    with open(make_draft(repo) / file, "a") as draft:
        draft.write(f"\nUse {secret}\n")
    assert secret not in str(assert_refused(repo, f"{file} looks like a secret"))
    with pytest.raises(UserError, match="secret"):
        submit_draft(repo.workspace, "ship-pots")


def test_changed_provenance_hidden_characters_and_links_are_refused(repo):
    folder = make_draft(repo)
    (folder / "notes.md").symlink_to(repo.path / "README.md")
    assert_refused(repo, "is a link")
    (folder / "notes.md").unlink()
    replace_in(folder / "SKILL.md", "Step 1.", "Step 1.\x1b[8m and more")
    assert_refused(repo, "control character")
    replace_in(folder / "PROVENANCE.md", "3 sessions", "30 sessions")
    assert_refused(repo, "PROVENANCE.md has changed")


@pytest.mark.parametrize("name", ["../../outside", "/tmp/outside", "a/b", "drafts", "nul", "'..'", "[a]"])
def test_name_cannot_escape_its_folder(repo, name):
    replace_in(make_draft(repo) / "SKILL.md", "name: ship-pots", f"name: {name}")
    assert_refused(repo, "name")
    with pytest.raises(UserError, match="No pending draft"):
        approve(repo, "../../memory")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: f"\n\n{text}".encode(),
    ],
    ids=["bom", "crlf", "utf-16", "cp1252", "blank-lines"],
)
def test_skill_as_people_save_it_is_approved_in_the_form_that_agents_load(repo, save):
    file = make_draft(repo) / "SKILL.md"
    text = file.read_text().replace("pots.", "café pots.  # my note")
    file.write_bytes(save(text))
    approve(repo)
    assert (repo.path / "skills/ship-pots/SKILL.md").read_bytes() == text.replace(
        "  status: draft\n  internal: true\n", ""
    ).encode()
    assert len(repo.git("log", "--follow", "--format=%h", "--", "skills/ship-pots/SKILL.md").split()) == 2


def test_zeref_draft_keeps_its_own_keys(repo):
    kept = "name: tidy\ndescription: Tidies.\ntrigger:\n  - tidy up\nmax_turns: 5\n"
    repo.write("skills/drafts/tidy/SKILL.md", f"<!-- note -->\n---\n{kept}status: Draft\n---\nDo it.\n")
    repo.write("skills/drafts/tidy/PROVENANCE.md", "# Source events\n")
    approve(repo, "tidy")
    assert repo.read("skills/tidy/SKILL.md") == f"---\n{kept}---\n<!-- note -->\nDo it.\n"


def test_name_changed_by_hand_names_the_skill(repo):
    replace_in(make_draft(repo) / "SKILL.md", "name: ship-pots", "name: fire-pots")
    approve(repo)
    assert validate_workspace(repo.workspace) == (1, 0, [], [])
    assert (repo.path / ".agents/skills/fire-pots/SKILL.md").is_file()


def test_approval_in_a_linked_worktree_commits_there(repo, tmp_path):
    make_draft(repo)
    repo.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    side = Repo(tmp_path / "side")
    approve(side)
    assert "skills/ship-pots/SKILL.md" in side.git("ls-files")
    assert repo.git("ls-files") == "README.md"
    assert repo.git("status", "--porcelain") == side.git("status", "--porcelain") == ""
    assert pending_drafts(repo.workspace) == []


def test_approval_works_in_a_worktree_inside_a_bare_repository(repo, tmp_path):
    repo.git("clone", "-q", "--bare", repo.path, tmp_path / "bare.git")
    Repo(tmp_path / "bare.git").git("worktree", "add", "-q", "work", "main")
    work = Repo(tmp_path / "bare.git/work")
    make_draft(work)
    approve(work)
    assert "skills/ship-pots/SKILL.md" in work.git("ls-files")
    assert work.git("status", "--porcelain") == "" and pending_drafts(work.workspace) == []


def test_rule_goes_to_the_rules_file_with_its_provenance(repo):
    make_draft(repo, kind="trap")
    approve(repo, form="rules")
    assert repo.git("show", "HEAD:_shared/rules.md") == f"# Rules\n\n{bullet()}"
    assert "memory/rules/ship-pots/PROVENANCE.md" in repo.git("ls-files")
    assert not (repo.path / ".claude").exists() and not (repo.path / "skills/ship-pots").exists()


def test_rule_goes_under_its_heading_in_a_linked_agents_file(repo):
    repo.write("CLAUDE.md", "# Ours\n\n## Learned rules\n\n- First.\n\n## Style\n")
    (repo.path / "AGENTS.md").symlink_to("CLAUDE.md")
    repo.commit("Guide")
    make_draft(repo, kind="trap")
    approve(repo, form="agents")
    assert (
        repo.git("show", "HEAD:CLAUDE.md")
        == f"# Ours\n\n## Learned rules\n\n- First.\n{bullet()}\n\n## Style"
    )
    assert repo.git("status", "--porcelain") == ""


def test_rule_can_be_a_skill_but_a_routine_cannot_be_a_rule(repo):
    make_draft(repo, "slow-firing", kind="trap")
    approve(repo, "slow-firing", form="skill")
    assert RULE in repo.read(".claude/skills/slow-firing/SKILL.md")
    make_draft(repo)
    assert_refused(repo, "not a rule draft", form="rules")


def test_update_adds_provenance_beside_the_old_and_keeps_edits(repo):
    first = (make_draft(repo) / "PROVENANCE.md").read_bytes()
    approve(repo)
    replace_in(repo.path / "skills/ship-pots/SKILL.md", "Step 1.", "Load gently.")
    repo.commit("Reword")
    make_update(repo)
    approve(repo)
    text = repo.git("show", "HEAD:skills/ship-pots/SKILL.md")
    assert (
        "--lot" in text and "Load gently." in text and "kind: routine" in text and "base_sha256" not in text
    )
    assert (repo.path / "skills/ship-pots/PROVENANCE.md").read_bytes() == first
    assert "PROVENANCE.2.md" in repo.git("ls-files") and repo.git("status", "--porcelain") == ""
    assert actions(repo) == ["approved", "updated"]
    assert validate_workspace(repo.workspace) == (1, 0, [], [])


def test_update_of_a_skill_edited_since_is_refused_and_rejecting_it_spares_the_skill(repo):
    make_draft(repo)
    approve(repo)
    make_update(repo)
    replace_in(repo.path / "skills/ship-pots/SKILL.md", "Step 1.", "Load gently.")
    repo.commit("Reword")
    assert_refused(repo, "has changed since")
    reject_draft(repo.workspace, "ship-pots", "stale")
    assert (candidate_of(repo).state, candidate_of(repo).rejected_at) == ("approved", None)


def test_personal_skill_is_committed_in_the_store_and_linked_in_the_home_folder(repo, home, monkeypatch):
    monkeypatch.setenv("THRICE_HOME", str(home / "store"))
    store = Repo(home / "store")
    store.write("identity.db", "private")
    make_draft(repo)
    approve(repo, personal=True)
    assert store.git("status", "--porcelain") == ""
    assert "skills/ship-pots/SKILL.md" in store.git("ls-files") and "identity" not in store.git("ls-files")
    assert all((home / f"{agent}/skills/ship-pots/SKILL.md").is_file() for agent in (".claude", ".agents"))
    assert repo.git("log", "--format=%s") == "Start" and pending_drafts(repo.workspace) == []
    assert candidate_of(repo).state == "approved"


def test_only_a_draft_is_marked_for_installers_to_pass_over(repo):
    assert "  internal: true\n" in (make_draft(repo) / "SKILL.md").read_text()
    repo.thrice("approve", "ship-pots")
    assert "internal" not in repo.read("skills/ship-pots/SKILL.md")
    repo.thrice("undo")
    assert "  internal: true\n" in repo.read("skills/drafts/ship-pots/SKILL.md")
