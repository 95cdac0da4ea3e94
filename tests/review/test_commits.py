import pytest

from thrice.review.decisions.repository import Repository
from thrice.review.record.commits import SkillHistory

TEXT = "".join(f"Step {number} of many.\n" for number in range(20))


def subjects(repo, name):
    return [commit.subject for commit in SkillHistory(Repository(repo.workspace)).of(repo.path / name)]


@pytest.mark.parametrize("name", ["plain", "two words", "窯", 'a "quoted" 窯'])
def test_a_file_is_followed_through_a_rename_from_any_folder(repo, name):
    repo.write(f"elsewhere/{name}/SKILL.md", TEXT)
    repo.commit("Add")
    repo.git("mv", "elsewhere", "skills")
    repo.commit("Move")
    repo.write(f"skills/{name}/SKILL.md", TEXT + "diff --git a b\n")
    repo.commit("Edit")
    assert subjects(repo, f"skills/{name}/SKILL.md") == ["Add", "Move", "Edit"]


def test_a_copy_or_a_reused_name_has_no_past(repo):
    first = repo.write("skills/a/SKILL.md", TEXT)
    repo.commit("Add")
    repo.write("skills/b/SKILL.md", TEXT)
    repo.commit("Copy")
    first.unlink()
    repo.commit("Delete")
    repo.write("skills/a/SKILL.md", "Another.\n")
    repo.commit("Add again")
    assert subjects(repo, "skills/a/SKILL.md") == ["Add again"]
    assert subjects(repo, "skills/b/SKILL.md") == ["Copy"]
