import shutil
from pathlib import Path

import pytest

from tests.review.drafts import clone, make_draft, replace_in
from thrice.agents.links import exposures, link_problems, repair_links
from thrice.review.checks.validation import validate_workspace
from thrice.review.decisions.approve import approve_draft
from thrice.review.decisions.retire import retire_skill


def link(repo, name, target):
    (repo.path / name).parent.mkdir(parents=True, exist_ok=True)
    (repo.path / name).symlink_to(target)


@pytest.fixture
def without_symlinks(monkeypatch):
    def refuse(*_, **__):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)


@pytest.mark.parametrize(
    "expose",
    [
        lambda repo: link(repo, ".agents/skills", "../skills"),
        lambda repo: link(repo, ".codex/skills/all", "../../skills"),
        lambda repo: link(repo, Path.home() / ".agents/skills", repo.path / "skills"),
        lambda repo: repo.write(".codex-plugin/plugin.json", "{}"),
        lambda repo: repo.write("opencode.jsonc", '{ // ours\n"skills": {"paths": ["./skills",]}}'),
    ],
    ids=["link", "link-inside", "link-at-home", "plugin", "skills-path"],
)
def test_wrong_folder_depth_exposed_draft_is_a_warning_unless_hidden(repo, expose):
    make_draft(repo)
    make_draft(repo, "hidden", file="SKILL.md.draft")
    assert exposures(repo.workspace) == []
    expose(repo)
    assert len(exposures(repo.workspace)) == 1
    warned = [
        found.path for found in validate_workspace(repo.workspace).warnings if "can load" in found.message
    ]
    assert warned == ["skills/drafts/ship-pots/SKILL.md"]


def test_folder_that_is_skills_itself_or_another_agents_gets_no_second_link(repo):
    link(repo, ".agents/skills", "../skills")
    link(repo, ".claude/skills", "../.agents/skills")
    repo.commit("Link")
    make_draft(repo, file="SKILL.md.draft")
    assert approve_draft(repo.workspace, "ship-pots").links == []
    assert (repo.path / ".claude/skills/ship-pots/SKILL.md").is_file()
    assert repo.git("status", "--porcelain") == "" and link_problems(repo.workspace) == []


def test_repair_mends_our_links_and_leaves_other_things_alone(repo):
    repo.write("skills/by-hand/SKILL.md", "---\nname: by-hand\ndescription: Mine.\n---\nDo it.\n")
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    shutil.rmtree(repo.path / ".claude")
    shutil.rmtree(repo.path / ".agents")
    repo.write(".agents/skills/ship-pots/SKILL.md", "Mine.")
    link(repo, ".agents/skills/gone", "../../skills/gone")
    link(repo, ".agents/skills/theirs", "../../vendor/theirs")
    assert len(link_problems(repo.workspace)) == 3
    assert repair_links(repo.workspace) == [".claude/skills/ship-pots", ".agents/skills/gone"]
    assert link_problems(repo.workspace) == [".agents/skills/ship-pots is not a link to skills/ship-pots"]


def test_without_symlinks_a_hidden_copy_is_made_checked_and_removed(repo, without_symlinks):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    assert repo.git("status", "--porcelain") == "" and ".claude" not in repo.git("ls-files")
    replace_in(repo.path / "skills/ship-pots/SKILL.md", "Step 1.", "Load gently.")
    repo.commit("Reword")
    assert "outdated copy" in link_problems(repo.workspace)[0]
    repair_links(repo.workspace)
    assert "Load gently." in repo.read(".claude/skills/ship-pots/SKILL.md")
    retire_skill(repo.workspace, "ship-pots")
    assert not (repo.path / ".claude/skills/ship-pots").exists()


def test_link_checked_out_as_a_file_is_repaired_without_dirtying_the_clone(repo, tmp_path, request):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    other = clone(repo, tmp_path / "other", "--config=core.symlinks=false")
    request.getfixturevalue("without_symlinks")
    assert "checked out as a file" in link_problems(other.workspace)[0]
    repair_links(other.workspace)
    assert (other.path / ".claude/skills/ship-pots/SKILL.md").is_file()
    assert other.git("status", "--porcelain") == "" and link_problems(other.workspace) == []
    retire_skill(other.workspace, "ship-pots")
    assert ".claude" not in other.git("ls-tree", "-r", "--name-only", "HEAD")
