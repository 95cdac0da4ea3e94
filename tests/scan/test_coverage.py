import pytest

from tests.support import Repo


def stumble(session):
    return session.fail("quux make bake", "error: unrecognized subcommand 'make'").run("make bake")


def remind(session):
    return session.edit("src/oven.py").say("did you taste the marzipan?")


def regenerate(session):
    return session.edit("menu.toml").run("zorp gen:menu")


def surfaced(repo, work):
    for day in range(3):
        work(repo.session(24 * day + 1)).save()
    return repo.json("scan")["candidates"]


@pytest.mark.parametrize(
    ("work", "file", "saying", "not_saying"),
    [
        (stumble, "CLAUDE.md", "Never run `make` through `quux`.", "Always run `quux make bake`."),
        (stumble, "AGENTS.md", "Do not put quux before make.", "Never buy a triquux."),
        (
            stumble,
            "AGENTS.md",
            "No quux for make.",
            "Quux is fine. " + "Ovens are hot. " * 30 + "Never lick one.",
        ),
        (remind, ".claude/rules/food.md", "- Taste the marzipan first.", "- Buy marzipan.\n- Taste soup."),
        (
            regenerate,
            "AGENTS.md",
            "Run `zorp gen:menu` after editing menu.toml.",
            "The menu is in menu.toml.",
        ),
    ],
)
def test_what_the_instructions_say_is_not_drafted_again(repo, work, file, saying, not_saying):
    repo.write(file, not_saying)
    assert len(surfaced(repo, work)) == 1
    repo.write(file, saying)
    assert repo.json("scan")["candidates"] == []
    assert repo.json("candidates", "--all")["candidates"][0]["covered_by"] == file


def test_a_skill_covers_only_with_the_distinctive_step(repo):
    repo.write(
        ".claude/skills/hand-in/SKILL.md", "---\nname: hand-in\n---\n```sh\ngit commit\ngit push\n```\n"
    )
    assert surfaced(
        repo, lambda s: s.say("seal the crate").run("zorp seal").run("git commit -m x && git push")
    )


@pytest.mark.parametrize("work", [stumble, remind, regenerate])
@pytest.mark.parametrize("decision", [["approve"], ["reject", "--reason", "no"]])
def test_a_decision_on_any_kind_holds_in_a_clone(repo, tmp_path, work, decision):
    assert len(surfaced(repo, work)) == 1
    (draft,) = repo.json("draft")["drafts"]
    repo.thrice(decision[0], draft["name"], *decision[1:])
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    assert surfaced(clone, work) == []
    assert len(clone.json("candidates", "--all")["candidates"]) == 1
