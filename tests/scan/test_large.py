"""What only a large history sets off: workers and progress."""

import io
import os
import shutil
from functools import partial

import pytest

from tests.support import use_other_processes
from thrice import hook
from thrice.cli.ui import progress
from thrice.errors import UserError
from thrice.history import pool
from thrice.scan.run import ScanOptions, scan
from thrice.workspace.progress import listening, working
from thrice.workspace.user import user_store


@pytest.fixture
def options(repo, tmp_path):
    for hours in (1, 2, 3):
        session = repo.session(hours).say("Never bake on a cold tray").edit("oven.py")
        session.fail(f"quux{hours} go --now", "unknown flag: --now").run(f"quux{hours} go")
        session.run("git -C oven fetch").run("make knead").run("make bake").save(tmp_path / "history")
    return ScanOptions((tmp_path / "history",), all_projects=True)


def results(repo, options):
    assert scan(repo.workspace, options).surfaced
    files = {path.name: path.read_bytes() for path in repo.path.glob("memory/sync/outbound/patterns/*")}
    learned = sorted(path.read_text().count("\n") for path in user_store().glob("learnings/*.jsonl"))
    briefing = (repo.workspace.state / hook.BRIEFING).read_text()
    return files, learned, briefing.splitlines()[1]  # what an agent is told


@pytest.mark.parametrize("workers_fail", [False, True])
def test_other_processes_change_no_result(repo, options, tmp_path, monkeypatch, workers_fail):
    shutil.copytree(repo.path, tmp_path / "unscanned")
    expected = results(repo, options)
    shutil.rmtree(repo.path)
    (tmp_path / "unscanned").rename(repo.path)
    monkeypatch.setenv("THRICE_HOME", str(tmp_path / "other-store"))
    use_other_processes(monkeypatch)
    if workers_fail:
        monkeypatch.setattr(pool, "_follow_parent", partial(os._exit, 1))
    assert expected[1] and "awaits review" in expected[2]
    assert results(repo, options) == expected


@pytest.mark.parametrize("is_large", [False, True])
def test_a_damaged_identity_does_not_cost_a_scan_its_candidates(repo, options, monkeypatch, is_large):
    if is_large:
        use_other_processes(monkeypatch)
    database = user_store() / "identity" / "profile-default.db"
    database.parent.mkdir(parents=True)
    database.write_bytes(b"not a database" * 99)
    with pytest.raises(UserError, match="not a database"):
        scan(repo.workspace, options)
    assert list(repo.path.glob("memory/sync/outbound/patterns/*"))


def test_reading_mining_and_indexing_report_progress(repo, options):
    told = []
    with listening(lambda *news: told.append(news)):
        scan(repo.workspace, options)
        shutil.rmtree(repo.workspace.state / "cache")
        scan(repo.workspace, options)
    finished = {task for task, done, total in told if done == total}
    assert finished >= {"Reading history", "Looking for what repeats", "Indexing the event log"}
    assert told[-1] == ("", 0, 0)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_at_a_terminal_and_is_wiped(monkeypatch, is_terminal):
    class Screen(io.StringIO):
        def isatty(self):
            return is_terminal

    monkeypatch.setattr("sys.stderr", screen := Screen())
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", 0)
    with listening(progress.ProgressLine()), working("Baking", 4) as advance:
        advance(2)
    assert ("Baking " + "█" * 12 + "░" * 12 + " 50%" in screen.getvalue()) == is_terminal
    assert not "".join(screen.getvalue().split("\r")[-2:]).strip()
