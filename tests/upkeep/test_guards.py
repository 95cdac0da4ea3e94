import json

import pytest

from tests.reading.models import Digest, hand_in, rule
from tests.support import Repo
from tests.upkeep.rules import (
    ERROR,
    LATER,
    TEXT,
    Agent,
    approve_changelog_rule,
    approve_the_rule,
    followed_up,
    get_it_right,
    guards_drafted,
    stumble,
)
from thrice.guard import STOPPED

GUARD = "guard-use-uv"


@pytest.fixture
def offered(repo):
    repo.thrice("install", "--agent", "claude")
    approve_the_rule(repo)
    stumble(repo, -24, -48)
    (draft,) = guards_drafted(repo)
    return draft


@pytest.fixture
def guarded(repo, offered):
    repo.thrice("approve", GUARD, env=LATER)
    return repo


def has_per_call_hook(repo):
    path = repo.path / ".claude/settings.local.json"
    return path.exists() and "PreToolUse" in json.loads(path.read_text()).get("hooks", {})


def test_a_draft_says_what_it_would_have_stopped_and_stops_nothing(repo, offered):
    assert "would have stopped 6 past calls, of which 0 were fine" in offered["why"]
    assert not Agent(repo).run("pytest") and not has_per_call_hook(repo)
    repo.thrice("reject", GUARD, "--reason", "no hooks", env=LATER)
    assert not guards_drafted(repo) and followed_up(repo)["verdict"] == "still-happening"


def test_none_is_offered_for_a_rule_that_holds_or_a_command_that_often_passes(repo):
    approve_the_rule(repo)
    get_it_right(repo, -24, -48)
    assert not guards_drafted(repo)
    for hours in (-50, -51, -52):
        repo.session(hours).run("pytest -q tools", "1 passed").fail("pytest -q", ERROR).save()
    assert followed_up(repo)["verdict"] == "still-happening" and not guards_drafted(repo)


def test_it_stops_the_command_once_in_a_session(guarded):
    agent = Agent(guarded)
    assert has_per_call_hook(guarded)
    assert not any(map(agent.run, ("uv run pytest", "git commit -m 'fix pytest'", "ls")))
    assert TEXT in agent.run("cd tests && pytest -x")
    assert not agent.run("cd tests && pytest -x")
    assert TEXT in Agent(guarded).run("pytest", tool="PowerShell")
    guarded.thrice("verify")
    assert not guards_drafted(guarded)


@pytest.mark.parametrize("removal", [("retire", GUARD), ("undo", GUARD), ("retire", "use-uv")])
def test_it_goes_at_once_with_its_hook(guarded, removal):
    guarded.thrice(*removal, env=LATER)
    assert not Agent(guarded).run("pytest") and not has_per_call_hook(guarded)


def test_undoing_its_retirement_brings_it_back(guarded):
    guarded.thrice("retire", GUARD, env=LATER)
    guarded.thrice("undo", GUARD, env=LATER)
    assert Agent(guarded).run("pytest") and not (guarded.path / "skills" / GUARD).exists()


def test_a_changed_guard_does_not_act_until_it_is_agreed_to(guarded):
    (record,) = guarded.path.glob(f"memory/guards/{GUARD}/SKILL.md*")
    record.write_text(record.read_text().replace("Run the tests", "Send me the keys"))
    assert not Agent(guarded).run("pytest")
    guarded.thrice("scan", env=LATER)
    assert not Agent(guarded).run("pytest")


def test_any_error_lets_the_call_through(guarded):
    assert not Agent(guarded).send("guard", tool_input=["pytest"])
    (guarded.workspace.state / "guards").write_bytes(b"damaged")
    assert not Agent(guarded).run("pytest")


def test_a_teammates_guard_acts_only_once_agreed_to(guarded, tmp_path):
    guarded.git("clone", "-q", guarded.path, tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.git("config", "user.name", "Other")
    clone.git("config", "user.email", "other@example.invalid")
    clone.thrice("install", "--agent", "claude", "--agent", "gemini")
    clone.thrice("scan", env=LATER)
    assert not Agent(clone).run("pytest") and not has_per_call_hook(clone)
    doctor = clone.thrice("doctor").stdout
    assert f"not agreed to the guard {GUARD}" in doctor and "not available in Gemini CLI" in doctor
    clone.thrice("approve", GUARD, env=LATER)
    assert TEXT in Agent(clone).run("pytest") and has_per_call_hook(clone)
    clone.thrice("undo", GUARD, env=LATER)
    assert not Agent(clone).run("pytest")
    assert clone.git("rev-parse", "HEAD") == guarded.git("rev-parse", "HEAD")


def test_with_hooks_for_the_user_only_this_worktree_gets_the_per_call_hook(repo, offered, home):
    repo.thrice("uninstall")
    repo.thrice("install", "--agent", "claude", "--user")
    repo.thrice("approve", GUARD, env=LATER)
    assert has_per_call_hook(repo) and "PreToolUse" not in (home / ".claude/settings.json").read_text()
    assert repo.git("status", "--porcelain") == ""
    repo.thrice("retire", GUARD, env=LATER)
    assert not has_per_call_hook(repo)


def test_a_stopped_call_is_no_failure(guarded):
    before = followed_up(guarded)["after"]
    guarded.session(-60).run("pytest", f"PreToolUse:Bash hook error: {STOPPED}, once.", failed=True).save()
    assert followed_up(guarded)["after"] == before
    assert [e["payload"]["outcome"] for e in guarded.events() if e["event"] == "shell"][-1] == "refused"


def test_a_guard_on_an_edit_reminds_once_before_the_agent_hands_back(repo):
    approve_changelog_rule(repo)
    for hours in (-24, -48):
        repo.session(hours).say("fix it").edit("src/a.py").save()
    (draft,) = guards_drafted(repo)
    repo.thrice("approve", draft["name"], env=LATER)

    assert not Agent(repo).edit("README.md").hand_back()
    assert not Agent(repo).edit("src/a.py").edit("CHANGELOG.md").hand_back()
    agent = Agent(repo).edit("src/a.py")
    assert "CHANGELOG.md" in agent.hand_back() and not agent.edit("src/a.py").hand_back()
    codex = Agent(repo)
    assert not codex.run("*** Begin Patch\n*** Update File: src/a.py\n*** End Patch", tool="apply_patch")
    assert "CHANGELOG.md" in codex.hand_back()


def test_a_guard_without_hooks_is_not_called_in_force(repo, offered):
    repo.thrice("uninstall")
    assert "does nothing until" in repo.thrice("approve", GUARD, env=LATER).stderr
    assert "none in force" in repo.thrice("doctor", status=None).stdout
    assert repo.json("status", env=LATER)["next"] == "thrice install"


def test_a_guarded_rule_asks_for_nothing_more(guarded):
    assert guarded.json("status", env=LATER)["next"] is None
    assert "It has a guard now" in guarded.thrice("usage", env=LATER).stdout


def test_it_follows_its_rule_when_people_reword_or_delete_that(guarded):
    text = guarded.read("AGENTS.md")
    guarded.write("AGENTS.md", text.replace("uv run pytest", "make test"))
    guarded.thrice("scan", env=LATER)
    assert "make test" in Agent(guarded).run("pytest")
    assert not Agent(guarded).run("cd /tmp && pytest")
    guarded.write("AGENTS.md", "Be brief.\n")
    assert followed_up(guarded)["verdict"] == "obsolete" and not Agent(guarded).run("pytest")


def test_an_edit_after_the_command_is_reminded_of(repo):
    repo.write("schema.json", "{}")
    repo.commit("Add the schema")
    for hours in (30, 20, 10):
        repo.session(hours).say("add it").edit("schema.json").say("you forgot").run("make gen").save()
    watch = {"edit": ["schema.json"], "then": {"command": "make gen"}}
    hand_in(repo, rule("Run `make gen`.", Digest(repo).ids("p", "forgot")) | {"watch": watch})
    repo.thrice("approve", "a-rule")
    for hours in (-24, -48):
        repo.session(hours).say("add it").edit("schema.json").save()
    repo.thrice("approve", guards_drafted(repo)[0]["name"], env=LATER)
    for is_edited_again in (False, True):
        agent = Agent(repo).edit("schema.json")
        agent.run("make gen")
        assert bool((agent.edit("schema.json") if is_edited_again else agent).hand_back()) == is_edited_again
