"""What the real clients and shells wrote."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from tests.history.support import of_kind, read, reader_of, runs, write_lines
from tests.history.test_codex import meta, ran, turn
from tests.history.test_gemini import HEADER, shell, user
from tests.support import ROOT
from thrice.history.source import Source


@pytest.mark.parametrize("client", ["codex", "gemini", "opencode"])
def test_success_failure_denial_interruption_and_skill_use_are_told_apart(shared, tmp_path, client):
    folder = shared / "samples" / client
    for dump in folder.glob("*.sql"):
        with closing(sqlite3.connect(tmp_path / f"{dump.stem}.db")) as database:
            database.executescript("PRAGMA synchronous = OFF;" + dump.read_text(encoding="utf-8"))
    sources = [Source(path) for path in (*folder.rglob("*.jsonl"), *tmp_path.glob("*.db"))]
    assert {reader_of(source.path) for source in sources} == {client}

    events = [event for source in sources for event in read(source)]

    outcomes = {(command.split()[0], outcome) for command, outcome in runs(events)}
    assert outcomes >= {("echo", "ok"), ("sh", "failed"), ("touch", "refused"), ("sleep", "refused")}
    assert "plain" in of_kind(events, "skill")
    assert not any(text.startswith("<") for text in of_kind(events, "prompt"))
    assert not any(source.damaged or source.unknown for source in sources)


@pytest.mark.parametrize("folder", ["opencode-2", "copilot", "pi"])
def test_commands_edits_and_skill_use_are_read_from_the_newer_clients(shared, tmp_path, folder):
    (path,) = [file for file in (shared / "samples" / folder).rglob("*") if file.suffix in (".jsonl", ".sql")]
    if path.suffix == ".sql":
        with closing(sqlite3.connect(tmp_path / "sample.db")) as database:
            database.executescript("PRAGMA synchronous = OFF;" + path.read_text(encoding="utf-8"))
        path = tmp_path / "sample.db"
    assert reader_of(path) == folder.removesuffix("-2")

    events = read(source := Source(path))

    assert [outcome for _, outcome in runs(events)][:2] == ["ok", "failed"]
    assert of_kind(events, "edit")[0].startswith("/home/dev/proj/") and len(of_kind(events, "skill")) == 1
    assert not source.damaged and not source.unknown


def test_shell_samples_are_recognised_and_fish_and_zsh_agree(shared):
    folder = shared / "samples/shell"
    for path in folder.glob("*_history"):
        assert reader_of(path).endswith(path.name.partition("_")[0])
    assert runs(read(folder / "fish_common_history")) == runs(read(folder / "zsh_common_history"))


def test_a_routine_done_in_three_agents_is_one_candidate(repo, home):
    routine = ["./quarry bundle docs", "./lantern verify dist", "./ferry stage preview"]
    session = repo.session().say("stage the preview")
    for command in routine:
        session.run(command)
    session.save()
    calls = [record for command in routine for record in ran(command, command)]
    rollout = [meta(cwd=str(repo.path)), *turn("0101", "stage the preview"), *calls]
    write_lines(home / ".codex/sessions/rollout.jsonl", rollout)
    chat = [HEADER, user("1", "stage the preview"), *(shell(command, command) for command in routine)]
    write_lines(home / ".gemini/tmp/app/chats/session.jsonl", chat)
    (home / ".gemini/tmp/app/.project_root").write_text(str(repo.path))
    repo.thrice("init")

    (candidate,) = repo.json("scan")["candidates"]

    assert (candidate["sessions"], candidate["steps"]) == (3, routine)


def test_the_reader_in_the_docs_works(tmp_path):
    page = (ROOT / "docs/agents.md").read_text(encoding="utf-8")
    reader = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], reader)
    path = write_lines(tmp_path / "log.jsonl", [json.loads(re.search(r'`(\{"tern".*?)`', page)[1])])
    assert reader["recognises"](path, path.read_bytes())
    assert runs(reader["read"](Source(path))) == [("make", "ok")]
