import pytest

from tests.review.drafts import make_draft
from thrice.scan.run import scan
from thrice.upkeep import checkup
from thrice.upkeep.followed_skills import followed_skills
from thrice.workspace.settings import load_settings


@pytest.fixture
def check(repo):
    repo.write("tools/glaze.sh", "echo glazing\n")
    repo.commit("Add a tool")
    make_draft(repo)
    repo.thrice("approve", "ship-pots")
    workspace = repo.workspace
    return lambda: checkup.check_skills(workspace, load_settings(workspace), followed_skills(workspace))


def test_with_nothing_new_the_log_is_not_read_again(repo, check, monkeypatch):
    repo.session(-1).skill("ship-pots").save()
    scan(repo.workspace)
    first = check()
    monkeypatch.delattr(checkup, "logged_work")
    scan(repo.workspace)
    assert check() == first and len(first.usage[0].loads) == 1


def test_a_new_session_is_noticed(repo, check):
    assert check().usage[0].loads == []
    repo.session(-1).skill("ship-pots").save()
    scan(repo.workspace)
    assert len(check().usage[0].loads) == 1


def test_a_moved_file_and_an_edit_are_noticed(repo, check):
    file = "skills/ship-pots/SKILL.md"
    repo.write(file, repo.read(file) + "\nThen run `tools/glaze.sh`.\n")
    assert check().drifted == {}
    repo.git("mv", "tools/glaze.sh", "tools/paint.sh")
    repo.commit("Rename the tool")
    assert "tools/paint.sh" in check().drifted["ship-pots"]
    repo.write(file, repo.read(file).replace("glaze.sh", "paint.sh"))
    assert check().drifted == {}
