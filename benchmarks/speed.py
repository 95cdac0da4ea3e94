"""Speed and memory, wherever a person waits.

    python -m benchmarks.speed HISTORIES --warden PATH [--only PART]

Each figure is a ratio of medians from one run, in which the programs take turns. It is of CPU time, which a
busy machine disturbs least, and the ratio by the clock stands beside it. Memory is measured in runs of its
own, since watching it takes time. Exits 1 when a target is missed.
"""

import argparse
import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pexpect

from benchmarks.scratch import THRICE, Scratch, histories_in
from thrice.times import stamp
from thrice.workspace.decisions import Decision
from thrice.workspace.skills import digest
from thrice.workspace.yamltext import join_frontmatter

EVERYTHING = ("--all-projects", "--since", "all")
SCAN_ALL = (THRICE, "scan", *EVERYTHING)
STATUS_ALL = (THRICE, "status", *EVERYTHING)
OLD_EVENTS = 1_000_000
RECENT_EVENTS = 2000
# "Does not slow" allows for noise, and for looking up each block of the log in the index.
NO_SLOWER = 1.15
# Whatever its words, a prompt turns on bracketed paste as it starts to draw, and line wrap when it has drawn.
_FIRST_PROMPT = rb"(?s)\x1b\[\?2004h.*\x1b\[\?7h"

Command = tuple[str, ...]


class Time(NamedTuple):
    cpu: float  # of a program and all its children
    clock: float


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
        return f"{self.name:46}{self.value:7.2f} {self.unit:3}{target:22}{self.detail}".rstrip()


@dataclass
class Bench:
    folder: Path
    histories: dict[str, Path]
    warden: str | None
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


def timed(action: Callable[[], object]) -> Time:
    """`action` must wait for the programs that it starts."""
    before, start = os.times(), time.perf_counter()
    action()
    after, clock = os.times(), time.perf_counter() - start
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Time(cpu, clock)


def seconds(scratch: Scratch, command: Command) -> Time:
    return timed(lambda: scratch.run(*command))


def ratio(name: str, ours: Time, theirs: Time, limit: float) -> Figure:
    detail = f"{ours.cpu:.2f} s against {theirs.cpu:.2f} s; {ours.clock / theirs.clock:.2f} x by the clock"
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


def against_warden(bench: Bench) -> Iterator[Figure]:
    if not bench.warden:
        sys.exit("Give `--warden PATH`, or choose other parts with `--only`.")
    suggest = (*_offline(), bench.warden, "suggest", "--since", "2020-01-01")
    theirs, ours = bench.medians(
        lambda: seconds(bench.fresh("first", bench.projects), suggest),
        bench.first_scan,
    )
    yield ratio("first scan / warden", ours, theirs, 3)
    memory = peak_megabytes(bench.fresh("first", bench.projects), SCAN_ALL)
    yield Figure("first scan, memory", memory, "MB", 200)


def one_more_session(bench: Bench) -> Iterator[Figure]:
    """Each round holds back a session of middling size, settles a repository on the rest, and adds it."""
    sessions = [path for path in bench.projects.rglob("*.jsonl") if path.parent.name != "subagents"]
    middling = sorted(sessions, key=lambda path: path.stat().st_size)[len(sessions) // 2]

    def status() -> Time:
        scratch = bench.fresh("growing", bench.projects)
        place = scratch.home / ".claude" / "projects" / middling.relative_to(bench.projects)
        place.unlink()
        (scratch.repository / "AGENTS.md").write_text("# Agents\n\nRun `go test ./...` before you commit.\n")
        scratch.run("git", "add", "-A")
        scratch.run("git", "commit", "-qm", "Add instructions")
        _approve_skills(scratch, 1)
        scratch.run(*STATUS_ALL)
        before = _events_logged(scratch.repository)
        os.link(middling, place)
        taken = seconds(scratch, STATUS_ALL)
        if _events_logged(scratch.repository) == before:
            sys.exit(f"{middling} holds no new event.")
        return taken

    first, more = bench.medians(bench.first_scan, status)
    yield ratio("status after one more session / first scan", more, first, 0.4)


def digest_after_scan(bench: Bench) -> Iterator[Figure]:
    scans, digests = [], []
    for _ in range(bench.rounds):
        scratch = bench.fresh("first", bench.projects)
        scans.append(seconds(scratch, SCAN_ALL))
        digests.append(seconds(scratch, (THRICE, "draft", "--prompt", *EVERYTHING)))
    yield ratio("digest / the first scan before it", median(digests), median(scans), 0.25)


def _approve_skills(scratch: Scratch, count: int) -> None:
    """Scans, drafts what was found, and approves some. One draft is left in the queue."""
    found = scratch.thrice(*SCAN_ALL[1:], "--top", "6")["candidates"]
    routines_first = sorted(found, key=lambda candidate: candidate["kind"] != "routine")
    chosen = [candidate["cluster_id"] for candidate in routines_first[: count + 1]]
    if len(chosen) <= count:
        sys.exit(f"The histories give too few drafts to approve {count} and still have a queue.")
    scratch.thrice("draft", *chosen)
    for cluster in chosen[:count]:
        scratch.run(THRICE, "approve", cluster, "--as", "skill")


def nothing_new(bench: Bench) -> Iterator[Figure]:
    scratch = bench.fresh("drafted", bench.projects)
    _approve_skills(scratch, 3)
    timers = (
        lambda: seconds(scratch, SCAN_ALL),
        lambda: seconds(scratch, STATUS_ALL),
        lambda: timed(lambda: _open_queue(scratch)),
    )
    bench.medians(*timers, rounds=1)  # the approvals are new to each of them, once
    scan, status, review = bench.medians(*timers)
    yield ratio("status / scan with nothing new", status, scan, 2)
    yield ratio("review up to its queue / the same", review, scan, 2)


def _open_queue(scratch: Scratch) -> None:
    environment = scratch.environment | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    with pexpect.spawn(THRICE, ["review", *EVERYTHING], cwd=scratch.repository, env=environment) as review:
        review.expect(_FIRST_PROMPT, timeout=60)
        review.kill(signal.SIGKILL)
        review.wait()


def many_skills(bench: Bench) -> Iterator[Figure]:
    few, many = _with_skills(bench, 50), _with_skills(bench, 500)
    for word in ("verify", "log"):
        timers = [
            lambda scratch=scratch, word=word: seconds(scratch, (THRICE, word)) for scratch in (few, many)
        ]
        with_few, with_many = bench.medians(*timers, rounds=3)
        yield ratio(f"{word}, 500 skills / 50", with_many, with_few, 12)


def _with_skills(bench: Bench, count: int) -> Scratch:
    """A repository with so many approved skills, each with its provenance, decision and commit."""
    scratch = bench.fresh(f"skills-{count}")
    (scratch.repository / "memory").mkdir()
    for number in range(count):
        name, cluster, ts = f"deploy-{number}", f"{number:012x}", stamp(datetime.now(UTC))
        steps = [f"make {verb}-{number}" for verb in ("build", "test", "deploy")]
        citations = "".join(f"- `sha256:{cluster}{event}` at {ts}\n" for event in range(30))
        provenance = join_frontmatter({"format": 1, "cluster_id": cluster, "steps": steps}, citations)
        sha256 = digest(provenance.encode())
        metadata = {"cluster_id": cluster, "provenance_sha256": sha256}
        body = "".join(f"```sh\n{step}\n```\n" for step in steps)
        folder = scratch.repository / "skills" / name
        folder.mkdir(parents=True)
        (folder / "PROVENANCE.md").write_text(provenance)
        (folder / "SKILL.md").write_text(
            join_frontmatter({"name": name, "description": "Deploys a service.", "metadata": metadata}, body)
        )
        with open(scratch.repository / "memory" / "DECISIONS.md", "a") as file:
            print(Decision(ts, "approved", name, "Benchmark", "", cluster, (), sha256).line(), file=file)
        scratch.run("git", "add", "-A")
        scratch.run("git", "-c", "gc.auto=0", "commit", "-qm", f"Approve {name}")
    checks = [check for skill in scratch.thrice("verify")["skills"] for check in skill["checks"]]
    if sum(check["against"] == "commit" and check["result"] == "ok" for check in checks) != count:
        sys.exit("`verify` did not find each skill's first commit.")
    return scratch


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


def long_log(bench: Bench) -> Iterator[Figure]:
    short, long = bench.fresh("short"), bench.fresh("long")
    now = datetime.now(UTC)
    recent = now - timedelta(days=1)
    _log(long, now - timedelta(days=800), OLD_EVENTS)
    for scratch in (short, long):
        _log(scratch, recent, RECENT_EVENTS)
    short.run(THRICE, "scan")
    yield Figure("indexing a million events, once", seconds(long, (THRICE, "scan")).cpu, "s")

    def rescan(scratch: Scratch) -> Time:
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


PARTS = {
    "waiting": nothing_new,
    "session": one_more_session,
    "digest": digest_after_scan,
    "skills": many_skills,
    "warden": against_warden,
    "tenfold": tenfold,
    "log": long_log,
}


def main() -> int:
    parser = argparse.ArgumentParser(description="Measures speed and memory against their targets.")
    parser.add_argument("histories", type=Path, help="a folder of histories, unpacked or as .tar.xz")
    parser.add_argument("--warden", type=os.path.abspath, help="warden-cli 0.1.1's program")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        histories = histories_in(arguments.histories, Path(folder, "histories"))
        bench = Bench(Path(folder), histories, arguments.warden, arguments.rounds)
        for part in arguments.only or PARTS:
            for figure in PARTS[part](bench):
                print(figure, flush=True)
                missed |= figure.is_missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
