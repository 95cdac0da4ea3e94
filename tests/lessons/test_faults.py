"""Crashes, full disks and concurrent writers. The product has no switch for faults: they come from here."""

import asyncio
import errno
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count

import pytest

from tests.lessons.helpers import (
    LOKI_SOLUTION,
    configure,
    descriptions,
    entry,
    read_lines,
    write,
    write_lines,
)
from tests.support import THRICE
from thrice.errors import UserError
from thrice.lessons.learning import add_learning, import_lessons, search_lessons
from thrice.lessons.learning_store import LearningStore
from thrice.lessons.solution_store import SolutionStore

# Runs the real command, and dies without any clean-up just before its Nth rename.
DYING = """
import os, sys
from thrice.cli.main import main
left = int(sys.argv[1])
def die(event, arguments):
    global left
    if event == "os.rename" and "__pycache__" not in str(arguments) and (left := left - 1) < 0:
        os._exit(9)
sys.addaudithook(die)
main(sys.argv[2:])
"""
ADDING = """
import sys
from thrice.cli.main import cli
for number in range(int(sys.argv[2])):
    cli.main(["memory", "add", "patterns", f"{sys.argv[1]} {number}"], standalone_mode=False)
"""
NOTES = [f"note {number}" for number in range(4)]


def dies_at(step, *arguments, cwd):
    result = subprocess.run(
        [sys.executable, "-c", DYING, str(step), *arguments], cwd=cwd, capture_output=True
    )
    assert result.returncode in (0, 9), result.stderr
    return result.returncode == 9


@pytest.fixture
def loki(home):
    write_lines(home / ".loki/learnings/patterns.jsonl", map(entry, NOTES))
    write_lines(home / ".loki/learnings/mistakes.jsonl", [entry("slip")])
    write(home / ".loki/solutions/performance/pool.md", LOKI_SOLUTION)
    return home / ".loki"


@pytest.fixture(params=[True, False], ids=["dedupe", "no-dedupe"])
def fresh_store(request, tmp_path, monkeypatch):
    """Starts a store that an import will overflow."""

    def start(number):
        monkeypatch.setenv("THRICE_HOME", str(tmp_path / f"store-{number}"))
        configure(max_entries_per_type=2, dedupe=request.param)
        write_lines(LearningStore().directory / "patterns.jsonl", [entry("mine")])

    return start


def assert_imported_once():
    assert (descriptions("patterns"), descriptions("mistakes")) == (["mine", *NOTES], ["slip"])
    assert len(read_lines(LearningStore().directory / "patterns.jsonl")) == 3
    assert len(SolutionStore().all()) == 1


@pytest.mark.slow
def test_import_killed_at_each_write_loses_and_doubles_nothing(loki, fresh_store, tmp_path):
    for step in count():
        fresh_store(step)
        if not dies_at(step, "memory", "import", loki, cwd=tmp_path):
            break
        assert descriptions("patterns").count("mine") == 1
        import_lessons(loki)
        assert_imported_once()
    assert step >= 4


def test_import_on_a_full_disk_loses_and_doubles_nothing(loki, fresh_store, monkeypatch):
    for step in range(5):
        fresh_store(step)
        writes = count()

        def fsync(descriptor, step=step, writes=writes):
            if next(writes) >= step:
                os.ftruncate(descriptor, 7)
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
            patch.setattr(os, "fsync", fsync)
            import_lessons(loki)
        assert descriptions("patterns").count("mine") == 1
        import_lessons(loki)
        assert_imported_once()


def test_upgrades_and_crashes_back_up_first_and_keep_unknown_fields(tmp_path, monkeypatch):
    for step in range(2):
        monkeypatch.setenv("THRICE_HOME", str(tmp_path / str(step)))
        file = LearningStore().directory / "patterns.jsonl"
        old = write_lines(file, [entry("old", mood="calm")], {"version": "0.9", "owner": "me"}).read_bytes()
        assert dies_at(step, "memory", "add", "patterns", "new", cwd=tmp_path)
        assert file.read_bytes() == old
        assert add_learning("patterns", "new", "shop")
        header, first, _ = read_lines(file)
        assert (header["version"], header["owner"], first["mood"]) == ("1.0", "me", "calm")
        assert [path.read_bytes() for path in file.parent.glob("backups/*.jsonl")] == [old]
        assert not list(file.parent.glob(".*.tmp"))


def test_newer_format_is_refused_untouched(store):
    file = write_lines(store.directory / "patterns.jsonl", [entry("future")], {"version": "2.0"})
    before = file.read_bytes()
    with pytest.raises(UserError, match="newer format"):
        add_learning("patterns", "new", "shop")
    assert file.read_bytes() == before


def test_damaged_line_warns_on_stderr_and_is_kept(store, thrice):
    write(store.directory / "patterns.jsonl", json.dumps(entry("whole")) + '\n{"description": "cut of')
    result = thrice("memory", "show", "patterns", "--json")
    assert json.loads(result.stdout)["total"] == 1
    assert "line 2" in result.stderr
    add_learning("patterns", "next", "shop")
    assert descriptions("patterns") == ["whole", "next"]
    assert (store.directory / "patterns.jsonl").read_text().endswith('\n{"description": "cut of\n')


def test_one_bad_byte_costs_only_its_line(store, thrice):
    add_learning("patterns", "café 日本語", "shop")
    file, bad = store.directory / "patterns.jsonl", b'{"description":"caf\xe9"}\n'
    before = file.read_bytes()
    write(file, before + bad)
    assert "line 3" in thrice("memory", "add", "patterns", "next").stderr
    assert descriptions("patterns") == ["café 日本語", "next"]
    assert file.read_bytes().startswith(before) and file.read_bytes().endswith(bad)


def test_a_file_that_an_editor_saved_as_utf_16_still_opens(store):
    write(store.directory / "patterns.jsonl", json.dumps(entry("café"), ensure_ascii=False).encode("utf-16"))
    add_learning("patterns", "next", "shop")
    assert descriptions("patterns") == ["café", "next"]


def test_lone_surrogates_in_a_learning_are_replaced(store):
    write_lines(store.directory / "patterns.jsonl", [entry("stored \udc9f")])
    add_learning("patterns", "typed \udc9f", "shop")
    assert descriptions("patterns") == ["stored \ufffd", "typed \ufffd"]
    assert len(search_lessons("\udc9f", 5)) == 2


@pytest.mark.slow
def test_twenty_concurrent_writers_lose_nothing(tmp_path):
    configure(max_entries_per_type=10)
    commands = [[sys.executable, "-c", ADDING, f"writer-{number}", "2"] for number in range(20)]
    writers = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) for command in commands]
    assert [writer.wait() for writer in writers] == [0] * 20
    assert sorted(descriptions("patterns")) == sorted(f"writer-{a} {b}" for a in range(20) for b in range(2))


@pytest.mark.slow
def test_concurrent_writes_from_cli_http_and_mcp_during_a_compaction(serve, store, tmp_path):
    configure(max_entries_per_type=40)
    file = write_lines(store.directory / "patterns.jsonl", [entry("tail")])
    write(file, file.read_bytes().rstrip())
    server = serve()

    def over_http(number):
        return server.curl("/memory/patterns", "-d", json.dumps({"description": f"http {number}"}))[0]

    async def over_mcp():
        from mcp import Client, StdioServerParameters  # slow to import

        arguments = [*THRICE[1:], "-C", str(tmp_path), "mcp"]
        async with Client(
            StdioServerParameters(command=THRICE[0], args=arguments, env=dict(os.environ))
        ) as mcp:
            sent = [{"kind": "pattern", "description": f"mcp {number}"} for number in range(50)]
            return all(
                [(await mcp.call_tool("add_learning", one)).structured_content["added"] for one in sent]
            )

    with ThreadPoolExecutor(3) as pool:
        command = [sys.executable, "-c", ADDING, "cli", "50"]
        jobs = [
            pool.submit(lambda: subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0),
            pool.submit(lambda: all(over_http(number) == 201 for number in range(50))),
            pool.submit(asyncio.run, over_mcp()),
        ]
        while not all(job.done() for job in jobs):
            assert LearningStore().dedupe("patterns") == 0
            wait(jobs, timeout=0.05)
    assert all(job.result() for job in jobs)
    wanted = [f"{source} {number}" for source in ("cli", "http", "mcp") for number in range(50)]
    assert sorted(descriptions("patterns")) == sorted(["tail", *wanted])
