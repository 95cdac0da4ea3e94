"""`doctor` on clients whose history or plugin has stopped working, and on folder trust."""

import json
import os
import time
from datetime import UTC, datetime

import pytest

from tests.history import test_cursor, test_pi
from tests.history.support import write_lines
from thrice.agents.clients import CLIENTS
from thrice.agents.site import Site
from thrice.setup.doctor import examine


def problems(repo, words):
    return [found for found in examine(repo.workspace).problems if words in found.problem]


def pi_session(home, folder, name, seconds_from_now=0):
    when = time.time() + seconds_from_now
    records = [test_pi.HEADER | {"id": name, "cwd": str(folder)}, test_pi.user("build it")]
    at = {"timestamp": datetime.fromtimestamp(when, UTC).isoformat()}
    path = write_lines(home / f".pi/agent/sessions/app/{name}.jsonl", [record | at for record in records])
    os.utime(path, (when, when))


def test_a_new_format_is_reported_though_older_files_are_read_and_no_scan_has_run(repo, home):
    pi_session(home, repo.path, "old", -600)
    write_lines(home / ".pi/agent/sessions/app/left.jsonl", [test_pi.HEADER])
    assert not problems(repo, "no events")

    for number in range(10):
        write_lines(home / f".pi/agent/sessions/app/{number}.v9", [{"kind": "new"}])

    (found,) = problems(repo, "no events")
    assert found.problem.startswith("pi has history") and ".v9" in found.fix
    assert "12 history files, giving no events" in repo.thrice("doctor").stdout


def test_a_database_with_unknown_tables_is_reported(repo, home):
    (folder := home / ".local/share/opencode").mkdir(parents=True)
    (folder / "opencode.db").write_bytes(b"SQLite format 3\0" + b"\xff" * 200)
    assert problems(repo, "OpenCode has history")


def test_notes_beside_the_history_are_not_taken_for_it(repo, home):
    write_lines(home / ".copilot/session-state/one/workspace.yaml", [{}])
    assert not problems(repo, "no events")


def test_cursor_is_listed_and_needs_no_hooks(repo, home):
    write_lines(home / ".cursor/projects/w-app/agent-transcripts/a/a.jsonl", test_cursor.CHAT)
    assert "Cursor       1 history file; read at each scan" in repo.thrice("doctor").stdout
    assert not problems(repo, "Cursor")


def test_a_session_that_the_plugin_missed_is_reported(repo, home, tmp_path):
    repo.thrice("install", "--agent", "pi")
    write_lines(home / ".pi/agent/trust.json", [{str(repo.path): True}])
    pi_session(home, repo.path, "before", -600)
    assert not problems(repo, "ran without")
    pi_session(home, tmp_path / "other", "elsewhere", 5)
    assert not problems(repo, "ran without")

    pi_session(home, repo.path, "since", 10)
    assert problems(repo, "ran without .pi/extensions/thrice.js")

    (sign := repo.workspace.state / "pi.ran").touch()
    assert not problems(repo, "ran without")
    os.utime(sign, (0, 0))
    assert problems(repo, "ran without")


@pytest.mark.parametrize(
    ("client", "files", "remedy"),
    [
        ("pi", {}, "trust"),
        ("pi", {"trust.json": {"PARENT": True}}, ""),
        ("pi", {"trust.json": {"PARENT": True, "HERE": False}}, "trust"),
        ("pi", {"settings.json": {"defaultProjectTrust": "always"}}, ""),
        ("copilot", {"config.json": {"trustedFolders": 1}}, "trust"),
        ("copilot", {"config.json": {"trustedFolders": ["PARENT"]}}, ""),
        ("copilot", {"settings.json": {"disableAllHooks": True}}, "disableAllHooks"),
    ],
)
def test_what_keeps_a_client_from_running_hooks_is_named(repo, client, files, remedy):
    for name, settings in files.items():
        text = json.dumps(settings).replace('"PARENT"', json.dumps(str(repo.path.parent)))
        text = text.replace('"HERE"', json.dumps(str(repo.path)))
        write_lines(CLIENTS[client].home() / name, [json.loads(text)])
    step = CLIENTS[client].distrust(Site(repo.workspace))
    assert remedy in step and bool(step) == bool(remedy)
