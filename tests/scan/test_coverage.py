import re

import pytest

from tests.support import Repo


def stumble(session):
    return session.fail("quux make bake", "error: unrecognized subcommand 'make'").run("make bake")


def bake(session):
    return session.run("zorp knead").run("zorp bake")


def surfaced(repo, work):
    for day in range(3):
        work(repo.session(24 * day + 1)).save()
    return repo.json("scan")["candidates"]


@pytest.mark.parametrize(
    ("work", "file", "saying", "not_saying"),
    [
        (stumble, "CLAUDE.md", "Never run `make` through `quux`.", "- Run `make`.\n- Buy a quux."),
        (stumble, "AGENTS.md", "Do not put quux before make.", "Never make a triquux."),
        (bake, ".claude/rules/food.md", "Run `zorp knead`, then `zorp bake`.", "Run `zorp knead`."),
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
    assert surfaced(repo, lambda s: s.run("zorp pack").run("zorp seal").run("git commit -m x && git push"))


@pytest.mark.parametrize("work", [stumble, bake])
@pytest.mark.parametrize("decision", [["approve"], ["reject", "--reason", "no"]])
def test_a_decision_on_any_kind_holds_in_a_clone(repo, tmp_path, work, decision):
    assert len(surfaced(repo, work)) == 1
    (draft,) = repo.json("draft")["drafts"]
    repo.thrice(decision[0], draft["name"], *decision[1:])
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    assert surfaced(clone, work) == []
    assert len(clone.json("candidates", "--all")["candidates"]) == 1


@pytest.mark.parametrize(
    "place",
    ["an import", "an import of an import", "the user's rules", "the user's import", "Claude's memory"],
)
def test_a_rule_counts_as_written_wherever_agents_load_it(repo, home, place):
    slug = re.sub("[^A-Za-z0-9]", "-", str(repo.path))
    file, imports = {
        "an import": ("docs/shell.md", {"CLAUDE.md": "See @docs/shell.md."}),
        "an import of an import": ("docs/shell.md", {"CLAUDE.md": "@docs/a.md", "docs/a.md": "@shell.md"}),
        "the user's rules": (home / ".claude/rules/tools/shell.md", {}),
        "the user's import": (home / "notes/shell.md", {home / ".claude/CLAUDE.md": "@~/notes/shell.md"}),
        "Claude's memory": (home / f".claude/projects/{slug}/memory/shell.md", {}),
    }[place]
    for name, text in imports.items():
        repo.write(name, text)
    assert len(surfaced(repo, stumble)) == 1
    repo.write(file, "Never run `make` through `quux`.")
    assert repo.json("scan")["candidates"] == []
    assert "Never run `make` through `quux`." in repo.thrice("draft", "--prompt").stdout
