"""What `install` writes for clients and systems that the sandbox cannot run."""

import fnmatch
from types import SimpleNamespace

import pytest

from thrice.agents import claude, client
from thrice.agents.site import Site


def entries(repo, *path):
    return [
        entry.value
        for entry in claude.wanted(Site(repo.workspace), mcp=False)[0].entries
        if entry.path == path
    ]


@pytest.mark.parametrize(
    ("command", "asks"),
    [
        ("thrice.exe approve x", True),
        (r'& "C:\Program Files\Scripts\thrice.exe" -C . approve x', True),
        ("py -m thrice review", True),
        ("review-skill", True),
        ("thrice show x", False),
    ],
)
@pytest.mark.parametrize("tool", ["Bash", "PowerShell"])
def test_claude_asks_however_approval_is_spelled(repo, tool, command, asks):
    rules = entries(repo, "permissions", "ask")
    assert any(fnmatch.fnmatchcase(f"{tool}({command})", rule) for rule in rules) == asks


def test_claudes_hooks_on_windows_need_no_bash(repo, monkeypatch):
    monkeypatch.setattr(client, "sys", SimpleNamespace(platform="win32"))
    [hook] = entries(repo, "hooks", "SessionStart")[0]["hooks"]
    assert hook["shell"] == "powershell" and hook["command"].startswith("try { & ")
