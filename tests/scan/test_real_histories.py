import json
import subprocess

import pytest
import skills_ref

from tests.support import Repo
from thrice.mining.steps.turns import prompt_text
from thrice.upkeep.logged_work import logged_work

CHECKS = ["mise run fmt", "mise run lint", "mise run test"]  # which two people on one project both run


def scan(repo, folder):
    return repo.json("scan", "--from", folder, "--all-projects", "--since", "all", "--top", "5")


def the_checks(repo):
    (found,) = [c for c in repo.json("candidates", "--all")["candidates"] if c["signature"] == CHECKS]
    return found


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bun-app", ["bun run lint", "unrecognized subcommand"]),
        ("go-cli-a", ["mise run fmt", "unknown flag: --stat"]),
        ("rust-codex", ["no library targets", "command not found: python"]),
    ],
)
def test_from_scan_to_committed_skills_and_rules(repo, histories, name, expected):
    surfaced = scan(repo, histories(name))["candidates"]
    assert all(any(words in str(found["signature"]) for found in surfaced) for words in expected)
    stored = {path: path.read_bytes() for path in repo.path.glob("memory/**/*.*")}
    assert scan(repo, histories(name))["candidates"] == surfaced
    assert {path: path.read_bytes() for path in repo.path.glob("memory/**/*.*")} == stored

    drafts = repo.json("draft")["drafts"]
    assert len(drafts) == len(surfaced)
    for draft in drafts:
        assert skills_ref.validate(repo.path / draft["path"]) == []
        plan = json.loads(repo.read(f"memory/sync/outbound/patterns/{draft['cluster_id']}.json"))["plan"]
        script = "\n".join(step["command"] for step in plan["steps"] if step["language"] == "sh")
        for parameter in plan["parameters"]:
            script = script.replace(f"<{parameter['name']}>", parameter["example"])
        assert subprocess.run(["bash", "-n"], input=script, text=True).returncode == 0, script
    for draft in drafts:
        repo.thrice("approve", draft["name"])
    assert all(repo.git("ls-files", f"*/{draft['name']}/PROVENANCE.md") for draft in drafts)
    assert repo.git("status", "--porcelain") == ""
    repo.thrice("validate", "--strict")
    repo.thrice("verify")


def test_the_persons_own_instructions_cover_their_routine(repo, histories):
    repo.write("AGENTS.md", "# Checks\n\nRun `mise run fmt`, `mise run lint` and `mise run test`.\n")
    assert CHECKS not in [found["signature"] for found in scan(repo, histories("go-cli-b"))["candidates"]]
    assert the_checks(repo)["covered_by"] == "AGENTS.md"


def test_a_clients_own_template_is_no_request(repo, histories):
    folder, template = histories("git-mirror-codex"), "Review the code changes against the base branch"
    assert any(template in path.read_text() for path in folder.rglob("*.jsonl"))
    scan(repo, folder)
    prompts = [prompt_text(prompt) for prompt in logged_work(repo.workspace).prompts]
    assert prompts and not any(template in text for text in prompts)


@pytest.mark.parametrize(
    ("decision", "state"), [(["approve"], "covered"), (["reject", "--reason", "no"], "rejected")]
)
def test_a_teammates_decision_settles_my_candidate(repo, histories, tmp_path, decision, state):
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    scan(clone, histories("go-cli-b"))
    assert the_checks(clone)["state"] == "surfaced"
    scan(repo, histories("go-cli-a"))
    (draft,) = repo.json("draft", the_checks(repo)["cluster_id"])["drafts"]
    repo.thrice(*decision, draft["name"])
    clone.git("pull", "-q")
    assert clone.json("scan")["candidates"] == []
    assert the_checks(clone)["state"] == state
