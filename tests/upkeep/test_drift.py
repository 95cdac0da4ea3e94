import pytest

from tests.support import NOW

LATER = {"THRICE_NOW": "2026-06-20T00:00:00Z"}
NOTE = "Ask the baker first."


@pytest.fixture
def skill(repo):
    """An approved skill that the person has since edited."""
    repo.write("scripts/knead.sh", "#!/bin/sh\necho kneading the dough\n")
    repo.write("Makefile", "bake:\n\ttrue\n")
    repo.commit("Add the tools")
    work(repo, "./scripts/knead.sh", "make bake", "zorp ship", first=3)
    name = draft(repo, NOW)[0]["name"]
    repo.thrice("approve", name)
    repo.write(f"skills/{name}/SKILL.md", repo.read(f"skills/{name}/SKILL.md") + f"\n{NOTE}\n")
    repo.commit("Add a note")
    return name


def work(repo, *commands, first=-24, times=3):
    for index in range(times):
        session = repo.session(first - index)
        for command in commands:
            session.fail(command[1:], "error: no oven") if command[0] == "!" else session.run(command)
        session.save()


def draft(repo, now=LATER["THRICE_NOW"]):
    repo.thrice("scan", env={"THRICE_NOW": now})
    return repo.json("draft", env={"THRICE_NOW": now})["drafts"]


def approve_update(repo, name):
    original = repo.read(f"skills/{name}/PROVENANCE.md")
    assert [found["name"] for found in draft(repo)] == [name]
    repo.thrice("approve", name, env=LATER)
    assert repo.read(f"skills/{name}/PROVENANCE.md") == original
    assert repo.git("ls-files", f"skills/{name}/PROVENANCE.2.md")
    assert draft(repo) == []
    repo.thrice("validate", "--strict")
    repo.thrice("verify", name)
    text = repo.read(f"skills/{name}/SKILL.md")
    assert NOTE in text
    return text


def test_unchanged_work_and_two_odd_sessions_give_no_update(repo, skill):
    work(repo, "./scripts/knead.sh", "make bake", "zorp ship")
    work(repo, "./scripts/knead.sh", "make bake", "zorp sign", "zorp ship", first=-40, times=2)
    assert draft(repo) == []


def test_a_new_step_is_inserted_and_the_rest_renumbered(repo, skill):
    work(repo, "./scripts/knead.sh", "make bake", "zorp sign --all", "zorp ship")
    assert "`zorp sign` has become part" in repo.json("status", env=LATER)["attention"][0]["problem"]
    text = approve_update(repo, skill)
    assert (
        text.index("make bake\n")
        < text.index("3. Run `zorp sign`")
        < text.index("zorp sign --all")
        < text.index("\n4. ")
    )
    assert "Step 4 (`zorp ship`) publishes" in text


def test_a_step_replaced_in_the_history(repo, skill):
    work(repo, "./scripts/knead.sh", "just roast --slow", "zorp ship")
    text = approve_update(repo, skill)
    assert "just roast --slow" in text
    assert "make bake" not in text.partition("## Mission")[2]


def test_a_step_that_now_always_fails(repo, skill):
    work(repo, "./scripts/knead.sh", "!make bake", "zorp ship")
    assert "`make bake` now always fails, with `error: no oven`" in approve_update(repo, skill)


def test_a_script_renamed_in_git(repo, skill):
    repo.git("mv", "scripts/knead.sh", "scripts/mix.sh")
    repo.commit("Rename")
    text = approve_update(repo, skill)
    assert "./scripts/mix.sh" in text
    assert "knead.sh" not in text


def test_a_file_and_a_task_that_are_gone(repo, skill):
    repo.git("rm", "-q", "scripts/knead.sh")
    repo.write("Makefile", "other:\n\ttrue\n")
    repo.commit("Remove")
    text = approve_update(repo, skill)
    assert "`scripts/knead.sh` is gone" in text
    assert "`make bake` is gone" in text


def test_a_rejected_update_stays_rejected_and_a_different_one_is_offered(repo, skill):
    work(repo, "./scripts/knead.sh", "!make bake", "zorp ship")
    draft(repo)
    assert "+- `make bake` now always fails" in repo.thrice("show", skill).stdout
    repo.thrice("reject", skill, "--reason", "the oven is back", env=LATER)
    assert draft(repo) == []
    assert repo.json("candidates", "--all")["candidates"][0]["state"] == "approved"
    repo.git("rm", "-q", "scripts/knead.sh")
    repo.commit("Remove")
    assert len(draft(repo)) == 1
