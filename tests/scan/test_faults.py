import itertools
import os
import shutil
import subprocess
from functools import partial

import pytest

from tests.faults import BUG, FINISHED, fill_disk_at, kill_at, start, wait
from tests.support import THRICE, Repo, use_other_processes
from thrice.api import ScanOptions, draft_candidates, scan
from thrice.workspace.user import user_store


def scan_and_draft(repo, history):
    scan(repo.workspace, ScanOptions((history,), all_projects=True))
    draft_candidates(repo.workspace)


def results(repo):
    files = [*repo.path.glob("skills/drafts/[a-z]*/*"), *repo.path.glob("memory/*.md")]
    files += repo.path.glob("memory/sync/outbound/patterns/*.json")
    events = [event for event in repo.events() if event["agent"] != "thrice"]
    return events, {path.relative_to(repo.path): path.read_bytes() for path in files}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("fault", [kill_at, fill_disk_at])
@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.slow
def test_a_scan_stopped_at_any_write_is_finished_by_the_next(repo, tmp_path, monkeypatch, fault, is_large):
    history = tmp_path / "history"
    for hours in (1, 2, 3):
        session = repo.session(hours).say("Never bake on a cold tray")
        session.fail(f"quux{hours} go --now", "unknown flag: --now").run(f"quux{hours} go")
        session.run("make knead").run("make bake").save(history)

    def copy(name):
        shutil.rmtree(user_store(), ignore_errors=True)
        return Repo(shutil.copytree(repo.path, tmp_path / f"copy-{name}"))

    def learnings():
        return sorted(path.read_text().count("\n") for path in user_store().glob("learnings/*.jsonl"))

    clean = copy("clean")
    scan_and_draft(clean, history)
    expected = results(clean), learnings()
    if is_large:
        use_other_processes(monkeypatch)
    for step in itertools.count():
        stopped = copy(step)
        status = wait(start(partial(scan_and_draft, stopped, history), fault(step)))
        assert status != BUG, step
        had_mined = any(stopped.path.glob("memory/sync/outbound/patterns/*.json"))
        scan_and_draft(stopped, history)
        assert (results(stopped), learnings()) == expected, step
        if status == FINISHED or (is_large and had_mined):  # workers only read: the rest is as without them
            break
    assert step > 10


def test_half_a_line_left_in_the_log_loses_and_doubles_nothing(repo):
    for hours in (1, 2, 3):
        repo.session(hours).run("make knead").run("make bake").save()
    repo.thrice("scan")
    log = repo.path / "memory/patterns/PATTERNS.jsonl"
    os.truncate(log, log.stat().st_size - 40)
    assert repo.json("scan")["new_events"] == 1
    assert repo.json("scan")["candidates"][0]["size"] == 6


@pytest.mark.slow
def test_twenty_concurrent_writers_lose_nothing(repo):
    for hours in (1, 2, 3):
        repo.session(hours).run("make knead").run("make bake").save()
    commands = [["record", "--event", "tick", "--target", str(number)] for number in range(20)] + [
        ["scan"]
    ] * 4
    writers = [
        subprocess.Popen([*THRICE, *command], cwd=repo.path, stdout=subprocess.DEVNULL)
        for command in commands
    ]
    assert [writer.wait() for writer in writers] == [0] * len(commands)
    events = repo.events()
    assert sorted(int(event["target"]) for event in events if event["event"] == "tick") == list(range(20))
    assert sum(event["event"] == "shell" for event in events) == 6
