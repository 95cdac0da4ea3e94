import json
import subprocess

import pytest
import skills_ref

from tests.support import Repo


def scan(repo, folder):
    return repo.json("scan", "--from", folder, "--all-projects", "--since", "all", "--top", "5")


@pytest.mark.parametrize("name", ["bun-app", "pnpm-monorepo", "swift-viewer", "rust-codex"])
def test_from_scan_to_a_committed_skill(repo, histories, name):
    surfaced = scan(repo, histories(name))["candidates"]
    assert len(surfaced) > 2 and not any(found["lead"] for found in surfaced)
    stored = {path: path.read_bytes() for path in repo.path.glob("memory/**/*.*")}
    assert scan(repo, histories(name))["candidates"] == surfaced
    assert {path: path.read_bytes() for path in repo.path.glob("memory/**/*.*")} == stored

    drafts = repo.json("draft")["drafts"]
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


def test_the_persons_own_skill_covers_its_routine(repo, histories):
    scan(repo, histories("go-cli-a"))
    replying = [
        c for c in repo.json("candidates", "--all")["candidates"] if "gh api POST replies" in c["signature"]
    ]
    assert [found["covered_by"] for found in replying] == ["github-pr-review"]


def test_a_clients_own_template_is_no_request(repo, histories):
    scan(repo, histories("git-mirror-codex"))
    assert "against the base branch" not in repo.thrice("candidates", "--all", "--json").stdout


@pytest.mark.parametrize(
    ("decision", "state"), [(["approve"], "covered"), (["reject", "--reason", "no"], "rejected")]
)
def test_a_teammates_decision_settles_my_candidate(repo, histories, tmp_path, decision, state):
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    mine = scan(clone, histories("go-cli-b"))["candidates"][0]
    scan(repo, histories("go-cli-a"))
    (checks,) = [draft for draft in repo.json("draft")["drafts"] if draft["name"].startswith("format-lint")]
    repo.thrice(*decision, checks["name"])
    clone.git("pull", "-q")
    assert mine["cluster_id"] not in [found["cluster_id"] for found in clone.json("scan")["candidates"]]
    assert clone.json("candidates", "--all")["candidates"][0]["state"] == state
