"""Speed and memory, wherever a person waits.

    python -m benchmarks.speed HISTORIES --warden PATH --release PATH [--only PART]

Each figure is a ratio of medians from one run, in which the programs take turns. It is of CPU time, which a
busy machine disturbs least, and the ratio by the clock stands beside it. Memory is measured in runs of its
own, since watching it takes time. Exits 1 when a target is missed.
"""

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.scratch import THRICE, Scratch, histories_in

EVERYTHING = ("--all-projects", "--since", "all")
SCAN_ALL = (THRICE, "scan", *EVERYTHING)
STATUS_ALL = (THRICE, "status", *EVERYTHING)
DIGEST_ALL = (THRICE, "draft", "--prompt", *EVERYTHING)
NO_SLOWER = 1.05  # allows for noise

Command = tuple[str, ...]


class Time(NamedTuple):
    cpu: float  # of a program and all its children
    clock: float


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    limit: float
    detail: str = ""

    @property
    def is_missed(self) -> bool:
        return self.value > self.limit

    def __str__(self) -> str:
        target = f"at most {self.limit:g}: {'MISSED' if self.is_missed else 'met'}"
        return f"{self.name:46}{self.value:7.2f} {self.unit:3}{target:22}{self.detail}".rstrip()


@dataclass
class Bench:
    folder: Path
    histories: dict[str, Path]
    warden: str | None
    release: str | None
    rounds: int

    @cached_property
    def projects(self) -> Path:
        return claude_projects(self.histories, self.folder / "once", 1)

    def fresh(self, name: str, projects: Path | None = None) -> Scratch:
        """A home and a repository in which nothing has run."""
        shutil.rmtree(self.folder / name, ignore_errors=True)
        scratch = Scratch(self.folder / name)
        if projects:
            shutil.copytree(projects, scratch.home / ".claude" / "projects", copy_function=os.link)
        return scratch

    def first_scan(self) -> Time:
        return seconds(self.fresh("first", self.projects), SCAN_ALL)

    def medians(self, *timers: Callable[[], Time], rounds: int = 0) -> list[Time]:
        taken = [[timer() for timer in timers] for _ in range(rounds or self.rounds)]
        return [median(column) for column in zip(*taken, strict=True)]


def median(times: Iterable[Time]) -> Time:
    return Time(*map(statistics.median, zip(*times, strict=True)))


def seconds(scratch: Scratch, command: Command) -> Time:
    before, start = _children_cpu(), time.perf_counter()
    scratch.run(*command)
    return Time(_children_cpu() - before, time.perf_counter() - start)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ratio(name: str, ours: Time, theirs: Time, limit: float) -> Figure:
    detail = f"{ours.cpu:.3g} s against {theirs.cpu:.3g} s; {ours.clock / theirs.clock:.2f} x by the clock"
    return Figure(name, ours.cpu / theirs.cpu, "x", limit, detail)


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


def usual_wait(bench: Bench) -> Iterator[Figure]:
    if not bench.warden:
        sys.exit("Give `--warden PATH`, or choose other parts with `--only`.")
    suggest = (*_offline(), bench.warden, "suggest", "--since", "2020-01-01")
    warden, first, digest, status = bench.medians(
        lambda: seconds(bench.fresh("first", bench.projects), suggest),
        bench.first_scan,
        lambda: seconds(Scratch(bench.folder / "first"), DIGEST_ALL),
        lambda: _status_after_one_more_session(bench),
    )
    yield ratio("status after one more session / first scan", status, first, 0.4)
    yield ratio("first scan / warden", first, warden, 3)
    yield ratio("digest / the first scan before it", digest, first, 0.25)
    memory = peak_megabytes(bench.fresh("first", bench.projects), SCAN_ALL)
    yield Figure("first scan, memory", memory, "MB", 200)


def _status_after_one_more_session(bench: Bench) -> Time:
    """Holds back a session of middling size, settles a repository on the rest, and adds it."""
    sessions = [path for path in bench.projects.rglob("*.jsonl") if path.parent.name != "subagents"]
    middling = sorted(sessions, key=lambda path: path.stat().st_size)[len(sessions) // 2]
    scratch = bench.fresh("growing", bench.projects)
    place = scratch.home / ".claude" / "projects" / middling.relative_to(bench.projects)
    place.unlink()
    _settle(scratch, THRICE)
    scratch.run(*STATUS_ALL)
    before = _events_logged(scratch.repository)
    os.link(middling, place)
    taken = seconds(scratch, STATUS_ALL)
    if _events_logged(scratch.repository) == before:
        sys.exit(f"{middling} holds no new event.")
    return taken


def _settle(scratch: Scratch, program: str) -> None:
    """Commits an AGENTS.md, scans, approves a routine as a skill, and leaves one draft in the queue."""
    (scratch.repository / "AGENTS.md").write_text("# Agents\n\nRun `go test ./...` before you commit.\n")
    scratch.run("git", "add", "-A")
    scratch.run("git", "commit", "-qm", "Add instructions")
    found = json.loads(scratch.run(program, "scan", *EVERYTHING, "--top", "6", "--json"))["candidates"]
    routines_first = sorted(found, key=lambda candidate: candidate["kind"] != "routine")
    chosen = [candidate["cluster_id"] for candidate in routines_first[:2]]
    if len(chosen) < 2:
        sys.exit("The histories give too few drafts to approve one and still have a queue.")
    scratch.run(program, "draft", *chosen)
    scratch.run(program, "approve", chosen[0], "--as", "skill")


def start_up(bench: Bench) -> Iterator[Figure]:
    """Both programs read the repository that the release settled."""
    if not bench.release:
        sys.exit("Give `--release PATH`, or choose other parts with `--only`.")
    scratch = bench.fresh("settled", bench.projects)
    _settle(scratch, bench.release)
    for word in ("--help", "list", "validate"):
        timers = [partial(seconds, scratch, (program, word)) for program in (THRICE, bench.release)]
        ours, theirs = bench.medians(*timers, rounds=bench.rounds * 3)
        yield ratio(f"{word} / the release's", ours, theirs, NO_SLOWER)


def _offline() -> Command:
    """What to put before a command to keep it off the network."""
    for prefix in (("unshare", "-n"), ("unshare", "-rn")):
        if shutil.which("unshare") and not subprocess.run([*prefix, "true"], capture_output=True).returncode:
            return prefix
    sys.exit("Running warden offline needs `unshare -n`.")


def tenfold(bench: Bench) -> Iterator[Figure]:
    """The large scan is timed once: it is long enough to even out noise."""
    [once] = bench.medians(bench.first_scan, rounds=3)
    projects = claude_projects(bench.histories, bench.folder / "tenfold", 10)
    os.sync()  # or writing the copies out would slow the scan
    large = bench.fresh("large", projects)
    ten_times = seconds(large, SCAN_ALL)
    few, many = (_events_logged(bench.folder / name / "repository") for name in ("first", "large"))
    if many < 9.9 * few:
        sys.exit(f"The copies are not distinct: they hold {many} events, and one holds {few}.")
    yield ratio("ten times the history / once", ten_times, once, 12)


def _events_logged(repository: Path) -> int:
    return sum(log.read_bytes().count(b"\n") for log in repository.glob("memory/patterns/PATTERNS*.jsonl"))


PARTS = {"wait": usual_wait, "start": start_up, "tenfold": tenfold}


def main() -> int:
    parser = argparse.ArgumentParser(description="Measures speed and memory against their targets.")
    parser.add_argument("histories", type=Path, help="a folder of histories, unpacked or as .tar.xz")
    parser.add_argument("--warden", type=os.path.abspath, help="warden-cli 0.1.1's program")
    parser.add_argument("--release", type=os.path.abspath, help="an earlier release's `thrice`")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        histories = histories_in(arguments.histories, Path(folder, "histories"))
        bench = Bench(Path(folder), histories, arguments.warden, arguments.release, arguments.rounds)
        for part in arguments.only or PARTS:
            for figure in PARTS[part](bench):
                print(figure, flush=True)
                missed |= figure.is_missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
