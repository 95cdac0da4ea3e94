"""Speed and memory, against `warden-cli` and a bare Python start.

    python -m benchmarks.speed HISTORIES --warden PATH

Each figure is a ratio of medians from one run, in which the programs take turns. Memory is measured in
runs of its own, since watching it takes time. Exits 1 when a target is missed.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks.scratch import THRICE, Scratch, histories_in

SCAN_ALL = (THRICE, "scan", "--all-projects", "--since", "all")
OLD_EVENTS = 1_000_000
RECENT_EVENTS = 2000
# "Does not slow" allows for noise, and for looking up each block of the log in the index.
NO_SLOWER = 1.15

Command = tuple[str, ...]


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    limit: float | None = None
    detail: str = ""

    @property
    def is_missed(self) -> bool:
        return self.limit is not None and self.value > self.limit

    def __str__(self) -> str:
        target = f"at most {self.limit:g}: {'MISSED' if self.is_missed else 'met'}" if self.limit else ""
        return f"{self.name:44}{self.value:7.2f} {self.unit:3}{target:22}{self.detail}".rstrip()


class Bench:
    def __init__(self, folder: Path, rounds: int) -> None:
        self.folder, self.rounds = folder, rounds

    def fresh(self, name: str, projects: Path | None = None) -> Scratch:
        """A home and a repository in which nothing has run."""
        shutil.rmtree(self.folder / name, ignore_errors=True)
        scratch = Scratch(self.folder / name)
        if projects:
            shutil.copytree(projects, scratch.home / ".claude" / "projects", copy_function=os.link)
        return scratch

    def medians(self, *timers: Callable[[], float], rounds: int = 0) -> list[float]:
        taken = [[timer() for timer in timers] for _ in range(rounds or self.rounds)]
        return [statistics.median(column) for column in zip(*taken, strict=True)]


def seconds(scratch: Scratch, command: Command) -> float:
    start = time.perf_counter()
    scratch.run(*command)
    return time.perf_counter() - start


def ratio(name: str, ours: float, theirs: float, limit: float) -> Figure:
    return Figure(name, ours / theirs, "x", limit, f"{ours:.3f} s against {theirs:.3f} s")


def peak_megabytes(scratch: Scratch, command: Command) -> float:
    """The most that a program and its children held at once, with shared pages counted once (PSS)."""
    if not Path("/proc/self/smaps_rollup").exists():
        sys.exit("Measuring memory needs Linux's /proc.")
    peak = 0
    with subprocess.Popen(
        command, cwd=scratch.repository, env=scratch.environment, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, _kilobytes(str(process.pid)))
            time.sleep(0.005)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed.")
    return peak * 1024 / 1e6


def _kilobytes(pid: str) -> int:
    total = 0
    with suppress(OSError):  # it has just ended
        total += sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())))
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(_kilobytes, children.read_text().split()))
    return total


def claude_projects(histories: dict[str, Path], target: Path, copies: int) -> Path:
    """The Claude Code histories as one projects folder. Each further copy has its own sessions and calls."""
    for name, history in histories.items():
        for path in history.rglob("*.jsonl"):
            data = path.read_bytes()
            if b'"parentUuid"' not in data:
                continue
            for copy in range(copies):
                written = target / f"{name}-{copy}" / path.relative_to(history)
                if written.parent.name == "subagents" and copy:  # the folder above names their session
                    session = written.parents[1]
                    written = session.with_name(f"{copy}{session.name}") / "subagents" / path.name
                written.parent.mkdir(parents=True, exist_ok=True)
                written.write_bytes(_renamed(data, copy))
    if not target.exists():
        sys.exit("None of the histories is Claude Code's.")
    return target


def _renamed(data: bytes, copy: int) -> bytes:
    for prefix in (b'"toolu_', b'"sessionId":"', b'"uuid":"') if copy else ():
        data = data.replace(prefix, prefix + b"%d" % copy)
    return data


def against_warden(bench: Bench, histories: dict[str, Path], warden: str) -> Iterator[Figure]:
    projects = claude_projects(histories, bench.folder / "once", 1)
    suggest = (*_offline(), warden, "suggest", "--since", "2020-01-01")
    scanned = bench.fresh("scanned", projects)
    scanned.run(*SCAN_ALL)
    theirs, first, again = bench.medians(
        lambda: seconds(bench.fresh("first", projects), suggest),
        lambda: seconds(bench.fresh("first", projects), SCAN_ALL),
        lambda: seconds(scanned, SCAN_ALL),
    )
    yield ratio("first scan / warden", first, theirs, 1)
    yield Figure("first scan, memory", peak_megabytes(bench.fresh("first", projects), SCAN_ALL), "MB", 150)
    yield ratio("scan with nothing new / warden", again, theirs, 0.25)

    scanned.run(THRICE, "draft")
    quick = ("--help", "list", "validate")
    commands = [(sys.executable, "-c", "pass"), *((THRICE, word) for word in quick)]
    timers = [lambda command=command: seconds(scanned, command) for command in commands]
    bare, *taken = bench.medians(*timers, rounds=bench.rounds * 3)
    for word, ours in zip(quick, taken, strict=True):
        yield ratio(f"{word} / bare Python", ours, bare, 6)


def _offline() -> Command:
    """What to put before a command to keep it off the network."""
    for prefix in (("unshare", "-n"), ("unshare", "-rn")):
        if shutil.which("unshare") and not subprocess.run([*prefix, "true"], capture_output=True).returncode:
            return prefix
    sys.exit("Running warden offline needs `unshare -n`.")


def tenfold(bench: Bench, histories: dict[str, Path], warden: str) -> Iterator[Figure]:
    small = claude_projects(histories, bench.folder / "once", 1)
    large = claude_projects(histories, bench.folder / "tenfold", 10)
    counts = [bench.fresh("first", one).thrice(*SCAN_ALL[1:])["new_events"] for one in (small, large)]
    if counts[1] < 9.9 * counts[0]:
        sys.exit(f"The copies are not distinct: they hold {counts[1]} events, and one holds {counts[0]}.")
    once, ten_times = bench.medians(
        lambda: seconds(bench.fresh("first", small), SCAN_ALL),
        lambda: seconds(bench.fresh("first", large), SCAN_ALL),
        rounds=3,
    )
    yield ratio("ten times the history / once", ten_times, once, 12)
    memory = peak_megabytes(bench.fresh("first", large), SCAN_ALL)
    yield Figure("ten times the history, memory", memory, "MB", 400, f"{counts[1]:,} events")


def long_log(bench: Bench, histories: dict[str, Path], warden: str) -> Iterator[Figure]:
    short, long = bench.fresh("short"), bench.fresh("long")
    now = datetime.now(UTC)
    recent = now - timedelta(days=1)
    _log(long, now - timedelta(days=800), OLD_EVENTS)
    for scratch in (short, long):
        _log(scratch, recent, RECENT_EVENTS)
    short.run(THRICE, "scan")
    yield Figure("indexing a million events, once", seconds(long, (THRICE, "scan")), "s")

    def rescan(scratch: Scratch) -> float:
        _log(scratch, datetime.now(UTC), 1)  # or the scan would have nothing to mine
        return seconds(scratch, (THRICE, "scan"))

    without, with_old = bench.medians(lambda: rescan(short), lambda: rescan(long), rounds=bench.rounds * 2)
    yield ratio("recent window, with a million / without", with_old, without, NO_SLOWER)


def _log(scratch: Scratch, start: datetime, count: int) -> None:
    """Appends events ten seconds apart, as another tool would write them."""
    path = scratch.repository / "memory" / "patterns" / "PATTERNS.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a", encoding="utf-8") as file:
        for number in range(count):
            event = {
                "ts": (start + timedelta(seconds=10 * number)).strftime("%Y-%m-%dT%H:%M:%SZ"),
                "agent": "builder",
                "event": ("build", "test", "deploy")[number % 3],
                "target": f"service-{number % 5}",
                "payload": {"summary": f"run {number} of the nightly pipeline"},
            }
            file.write(json.dumps(event) + "\n")


PARTS = {"warden": against_warden, "tenfold": tenfold, "log": long_log}


def main() -> int:
    parser = argparse.ArgumentParser(description="Measures speed and memory against their targets.")
    parser.add_argument("histories", type=Path, help="a folder of histories, unpacked or as .tar.xz")
    parser.add_argument("--warden", type=os.path.abspath, required=True, help="warden-cli 0.1.1's program")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.rounds)
        histories = histories_in(arguments.histories, bench.folder / "histories")
        for part in arguments.only or PARTS:
            for figure in PARTS[part](bench, histories, arguments.warden):
                print(figure, flush=True)
                missed |= figure.is_missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
