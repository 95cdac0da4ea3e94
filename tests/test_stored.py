"""What earlier releases stored must open, whole. These folders are never regenerated."""

import json
import shutil
import subprocess

import pytest

from tests.support import ROOT, Repo
from thrice.setup.demo import create_demo

STORED = ROOT / "tests/stored"


def open_stored(name, tmp_path, monkeypatch):
    stored = STORED / name
    repo = Repo(shutil.copytree(stored / "private", tmp_path / "shop"))
    repo.git("init", "-q")
    subprocess.run(
        ["git", "fast-import", "--quiet"], input=(stored / "commits").read_bytes(), cwd=repo.path, check=True
    )
    repo.git("checkout", "-qf", repo.git("for-each-ref", "--format=%(refname:short)"))
    shutil.copytree(stored / "state", repo.path / ".git/thrice")
    monkeypatch.setenv("THRICE_HOME", str(shutil.copytree(stored / "store", tmp_path / "store")))
    return repo


def test_a_workspace_with_a_models_drafts_and_a_watch_opens(tmp_path, monkeypatch):
    repo = open_stored("v1-provenance-2", tmp_path, monkeypatch)
    assert repo.json("scan")["problems"] == []
    assert [rule["verdict"] for rule in repo.json("usage")["rules"]] == ["working"]
    names = sorted(draft["name"] for draft in repo.json("list")["drafts"])
    assert names == ["check-staging", "say-what-is-live"]
    repo.thrice("approve", *names)
    repo.thrice("verify")
    assert "Say which image is live" in repo.read("skills/deploy-to-staging/SKILL.md")


def test_the_second_releases_workspace_opens(tmp_path, monkeypatch):
    repo = open_stored("v1-97236ee", tmp_path, monkeypatch)
    logged = repo.events()

    report = repo.json("scan")
    assert (report["damaged"], report["problems"]) == ([], [])
    assert repo.events()[: len(logged)] == logged
    found = {c["suggested_skill_name"]: c for c in repo.json("candidates", "--all")["candidates"]}
    assert {c["kind"] for c in found.values()} >= {
        *("routine", "request", "trap", "expectation", "companion", "script")
    }
    assert [found[name]["state"] for name in ("deploy-to-staging", "update-changelog")] == [
        "approved",
        "rejected",
    ]
    repo.thrice("verify")
    repo.thrice("draft", "tidy-order-module")
    repo.thrice("reopen", "update-changelog")
    names = [draft["name"] for draft in repo.json("list")["drafts"]]
    assert sorted(names) == [
        "list-unshipped-orders",
        "logs-without-tail",
        "never-edit-generated-client",
        "run-make-codegen-after-schema-yaml-changes",
        "slow-checks",
        "tidy-order-module",
        "update-agents",
        "update-changelog",
    ]
    for name in names:
        repo.thrice("show", name)
        repo.thrice("approve", name)
    repo.thrice("verify")
    assert "scripts/load.sh" in repo.read("AGENTS.md")
    assert "make codegen" in repo.read("_shared/rules.md")
    assert "unshipped" in repo.read("skills/list-unshipped-orders/scripts/list-unshipped-orders.py")
    assert "Seed the database" in repo.thrice("memory", "search", "database").stdout


def test_the_first_releases_workspace_opens(tmp_path, monkeypatch):
    repo = open_stored("v1", tmp_path, monkeypatch)
    logged = repo.events()

    report = repo.json("scan")
    assert (report["damaged"], report["problems"]) == ([], [])
    assert repo.events()[: len(logged)] == logged
    assert {
        c["suggested_skill_name"]: c["state"] for c in repo.json("candidates", "--all")["candidates"]
    } == {
        "deploy-to-staging": "approved",
        "lint-and-test-before-commit": "drafted",
        "run-pytest-with-uv-run": "approved",
        "sync-wiki-docs": "rejected",
    }
    assert [(d["name"], d["defer_count"]) for d in repo.json("list")["drafts"]] == [
        ("lint-and-test-before-commit", 1)
    ]
    repo.thrice("verify")
    assert "uv run pytest" in repo.thrice("context").stdout
    assert "Seed the database" in repo.thrice("memory", "search", "database").stdout
    assert "pytest" in repo.thrice("compound", "search", "pytest").stdout
    assert "pytest" in repo.thrice("identity", "list").stdout
    assert repo.json("trap", "the cache goes stale")["strikes"] == 2
    repo.thrice("approve", "lint-and-test-before-commit")
    repo.thrice("reopen", "sync-wiki-docs")
    assert [draft["name"] for draft in repo.json("list")["drafts"]] == ["sync-wiki-docs"]


@pytest.mark.parametrize(
    "stored", sorted(ROOT.glob("tests/stored/*/install")), ids=lambda path: path.parent.name
)
@pytest.mark.parametrize("upgrade", [False, True])
def test_what_an_earlier_install_added_is_replaced_and_removed(stored, repo, upgrade):
    repo.write(".git/thrice/installed.json", (stored / "installed.json").read_bytes())
    settings = repo.write(".claude/settings.local.json", (stored / "settings.json").read_bytes())
    if upgrade:
        repo.thrice("install", "--agent", "claude")
        assert "/opt/thrice" not in settings.read_text()
        assert [len(hooks) for hooks in json.loads(settings.read_text())["hooks"].values()] == [1, 1, 1]
    repo.thrice("uninstall")
    assert json.loads(settings.read_text()) == {"model": "opus"}


@pytest.mark.parametrize("stored", ["v1", "v1-97236ee"])
def test_a_teammate_does_not_draft_a_routine_that_an_earlier_release_approved(stored, tmp_path, monkeypatch):
    """Those releases signed the demo's routine with other steps."""
    open_stored(stored, tmp_path, monkeypatch).git("clone", "-q", ".", tmp_path / "clone")
    _, history = create_demo(tmp_path / "demo")
    clone = Repo(tmp_path / "clone")
    clone.thrice("scan", "--from", history, "--all-projects")
    (routine,) = (c for c in clone.json("candidates", "--all")["candidates"] if c["kind"] == "routine")
    assert (routine["state"], routine["covered_by"]) == ("covered", "deploy-to-staging")
