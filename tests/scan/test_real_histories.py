import json
import subprocess
import tomllib

import pytest
import skills_ref

from benchmarks.quality import judge
from tests.support import ROOT, Repo

EXPECTED = tomllib.loads((ROOT / "benchmarks/expectations.toml").read_text())


def scan(repo, folder):
    return repo.json("scan", "--from", folder, "--all-projects", "--since", "all", "--top", "5")


@pytest.mark.parametrize("name", EXPECTED)
def test_from_scan_to_a_committed_skill(repo, histories, name):
    surfaced = scan(repo, histories(name))["candidates"]
    everything = repo.json("candidates", "--all")["candidates"]
    assert [problem for _, problem in judge(EXPECTED[name], everything) if problem] == []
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
    assert len(surfaced[0]["steps"]) > 1
    for draft in drafts:
        repo.thrice("approve", draft["name"])
    assert repo.git("log", "--format=%s", "--", f"skills/{drafts[0]['name']}")
    assert repo.git("status", "--porcelain") == ""
    repo.thrice("validate", "--strict")
    repo.thrice("verify")


@pytest.mark.parametrize(
    ("decision", "state"), [(["approve"], "covered"), (["reject", "--reason", "no"], "rejected")]
)
def test_a_teammates_decision_settles_my_candidate(repo, histories, tmp_path, decision, state):
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    mine = scan(clone, histories("go-cli-b"))["candidates"][0]
    scan(repo, histories("go-cli-a"))
    repo.thrice(*decision, repo.json("draft")["drafts"][0]["name"])
    clone.git("pull", "-q")
    assert mine["cluster_id"] not in [found["cluster_id"] for found in clone.json("scan")["candidates"]]
    assert clone.json("candidates", "--all")["candidates"][0]["state"] == state
