"""Choosing a writer, and what each way of failing says."""

import os
import sys

import pytest
from filelock import FileLock

from tests.reading.models import set_writer
from thrice.errors import UserError
from thrice.reading.writers import choose_writer
from thrice.reading.writers.command import words_of


@pytest.fixture(autouse=True)
def no_clients():
    """No test here may reach a client that this machine has installed."""
    os.environ["PATH"] = os.path.dirname(sys.executable)


def test_a_command_runs_in_an_empty_folder_with_our_hook_switched_off():
    set_writer("import os, sys; print(sys.stdin.read(), os.listdir(), os.environ['THRICE_WORKER'])")
    assert choose_writer().ask("héllo", {}) == "héllo [] 1\n"


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ("HTTP 429", "met a rate limit"),
        ("401 Unauthorized", "is not logged in"),
        ("no model", "failed: no model"),
    ],
)
def test_each_failure_is_named(said, message):
    set_writer(f"import sys; sys.exit(bytes.fromhex({said.encode().hex()!r}).decode())")
    with pytest.raises(UserError, match=message):
        choose_writer().ask("x" * 200_000, {})


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_a_time_out_ends_the_writer_and_its_children(home):
    lock = str(home / "held")
    hold = f"import fcntl, os, time; f = open({lock!r}, 'w'); fcntl.flock(f, fcntl.LOCK_EX)"
    set_writer(f"{hold}; os.fork(); time.sleep(100)", timeout=1)
    with pytest.raises(UserError, match="no reply within 1 seconds"):
        choose_writer().ask("x", {})
    with FileLock(lock, timeout=30) as held:
        assert held.is_locked


def test_a_repository_cannot_choose_the_writer(tmp_path, monkeypatch):
    setting = "polish:\n  command: ./writer\n"
    (tmp_path / "config").mkdir()
    (tmp_path / "config/BUDGET.md").write_text(f"---\n{setting}---\n")
    (tmp_path / "config.yaml").write_text(setting)
    (tmp_path / "writer").touch(0o755)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match="Neither Claude Code nor Codex"):
        choose_writer()
    set_writer("", command="./writer")
    with pytest.raises(UserError, match="not found on PATH"):
        choose_writer()


@pytest.mark.parametrize("setting", [{"timeout": "soon"}, {"writer": "other"}, {"command": "'unclosed"}])
def test_a_bad_setting_is_named(setting):
    set_writer("", **setting)
    with pytest.raises(UserError, match=f"`polish.{next(iter(setting))}`"):
        choose_writer()


def test_a_commands_reply_outlasts_its_failure():
    set_writer("print('{\"drafts\": []}'); raise SystemExit('could not save the log')")
    assert choose_writer().ask("x", {"properties": {"drafts": {}}}) == '{"drafts": []}\n'


def test_a_command_that_cannot_start_is_named(tmp_path):
    (tmp_path / "my writer").touch(0o755)
    set_writer("", command=str(tmp_path / "my writer"))
    with pytest.raises(UserError, match="could not be started"):
        choose_writer().ask("x", {})


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"C:\Tools\llm.exe -m big", [r"C:\Tools\llm.exe", "-m", "big"]),
        (r'"C:\Program Files\llm.exe" -t C:\t#1', [r"C:\Program Files\llm.exe", "-t", r"C:\t#1"]),
        (r"C:\Users\O'Neil\llm.exe", [r"C:\Users\O'Neil\llm.exe"]),
        (r"\\host\tools\llm.exe", [r"\\host\tools\llm.exe"]),
        (r"/opt/my\ llm -s 'be brief'", ["/opt/my llm", "-s", "be brief"]),
    ],
)
def test_a_windows_path_keeps_its_backslashes(line, words):
    assert words_of(line) == words
