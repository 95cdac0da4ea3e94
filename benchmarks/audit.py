"""How long an audit of a large repository takes, beside one `git grep`: `python -m benchmarks.audit`.

The instructions are as old as the repository, so a first audit has to read all of its history.
Everything runs in a scratch home. Give a folder to keep the repository for another run.
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.scratch import THRICE, Scratch

FILES, COMMITS, NAMES, GUIDES = 10_000, 5_000, 2_000, 20
REMOVED, NEVER_THERE = 100, 100  # of the names
FUNCTIONS_IN_A_FILE, FILES_IN_A_COMMIT = 30, 3
SKILLS = (100, 400)
ROUNDS = 5
WORDS = "cache order retry schema token index price basket timeout queue lock build query pool flag user"

choose = random.Random(0)


def made_up_name() -> str:
    return "_".join(choose.sample(WORDS.split(), 2))


def function(name: str) -> str:
    first, second, third = made_up_name(), made_up_name(), made_up_name()
    return (
        f"def {name}({first}, {second}):\n"
        f"    {third} = {first}.{made_up_name()}({second}, limit={choose.randrange(1000)})\n"
        f"    return [entry for entry in {third} if entry.{made_up_name()}]\n\n\n"
    )


def versions() -> Iterator[dict[str, str]]:
    """The files that each commit writes."""
    paths = [f"src/area{number % GUIDES}/part{number % 500}/file{number}.py" for number in range(FILES)]
    names = {path: f"{made_up_name()}_{number}" for number, path in enumerate(paths)}
    code = {
        path: [function(name), *(function(made_up_name()) for _ in range(FUNCTIONS_IN_A_FILE - 1))]
        for path, name in names.items()
    }
    named = choose.sample(paths, NAMES - NEVER_THERE)
    lines = [f"- Call `{names[path]}()` before you change the {made_up_name()[:4]}.\n" for path in named]
    lines += [f"- Prefer the library's `useOther{number}`.\n" for number in range(NEVER_THERE)]
    yield {path: "".join(functions) for path, functions in code.items()}
    yield {f"src/area{number}/AGENTS.md": "".join(lines[number::GUIDES]) for number in range(GUIDES)}
    removals = dict(zip(choose.sample(range(2, COMMITS), REMOVED), named, strict=False))
    for number in range(2, COMMITS):
        changed = choose.sample(paths, FILES_IN_A_COMMIT)
        for path in changed:
            code[path][choose.randrange(1, FUNCTIONS_IN_A_FILE)] = function(made_up_name())
        if number in removals:
            code[removals[number]][0] = ""
            changed.append(removals[number])
        yield {path: "".join(code[path]) for path in changed}


def build(scratch: Scratch) -> None:
    stream = []
    for number, files in enumerate(versions()):
        stream.append(
            f"commit refs/heads/large\ncommitter B <b@example.invalid> {10**9 + number} +0000\ndata 0\n"
        )
        stream += [f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()]
    place = {"cwd": scratch.repository, "env": scratch.environment}
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream).encode(), check=True, **place)
    scratch.run("git", "repack", "-adfq")  # as a clone is packed
    scratch.run("git", "switch", "-q", "large")
    time.sleep(1)  # git reads again any file that is as new as its index
    scratch.run("git", "update-index", "--really-refresh")


def seconds(scratch: Scratch, *command: str) -> tuple[float, float]:
    """By the clock, and of CPU time in all of its processes."""
    start, before = time.perf_counter(), os.times()
    scratch.run(*command)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, used


def forget(scratch: Scratch) -> None:
    shutil.rmtree(scratch.repository / ".git/thrice", ignore_errors=True)
    scratch.thrice("scan")


def one_round(scratch: Scratch) -> dict[str, tuple[float, float]]:
    forget(scratch)
    taken = {"git grep": seconds(scratch, "git", "grep", "-w", "useOther7")}
    taken["status, before any audit"] = seconds(scratch, THRICE, "status")
    taken["first audit"] = seconds(scratch, THRICE, "audit")
    taken["repeated audit"] = seconds(scratch, THRICE, "audit")
    scratch.run("git", "commit", "-q", "--allow-empty", "-m", "Later")
    taken["audit after a commit"] = seconds(scratch, THRICE, "audit")
    return taken


def large_repository(scratch: Scratch) -> None:
    if not (scratch.repository / "src").exists():
        build(scratch)
    rounds = [one_round(scratch) for _ in range(ROUNDS)]  # interleaved, so that a busy moment slows all alike
    medians = {
        name: [statistics.median(r[name][kind] for r in rounds) for kind in (0, 1)] for name in rounds[0]
    }
    grep_clock, grep_cpu = medians["git grep"]
    for name, (clock, cpu) in medians.items():
        print(f"{name}: {clock:.2f} s ({clock / grep_clock:.1f}x), CPU {cpu:.2f} s ({cpu / grep_cpu:.1f}x)")
    print(f"{len(scratch.thrice('audit')['findings'])} findings, for {REMOVED} removed names")


def many_skills(scratch: Scratch, skills: int) -> None:
    for number in range(skills):
        file = scratch.repository / f".claude/skills/job-{number}/SKILL.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        job = " ".join(f"{word}{choose.randrange(20)}" for word in choose.sample(WORDS.split(), 8))
        steps = "".join(
            f"- Run `bin/{made_up_name()}.sh`, then `make {made_up_name()}`.\n" for _ in range(10)
        )
        file.write_text(f"---\nname: job-{number}\ndescription: Use when asked to {job}.\n---\n\n{steps}")
    scratch.run("git", "add", "-A")
    scratch.run("git", "commit", "-q", "--allow-empty", "-m", "Add skills")
    forget(scratch)
    clock, cpu = seconds(scratch, THRICE, "audit")
    print(f"first audit of {skills} skills: {clock:.2f} s, CPU {cpu:.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        large_repository(Scratch(Path(sys.argv[1] if sys.argv[1:] else folder).resolve() / "large"))
        for skills in SKILLS:
            many_skills(Scratch(Path(folder, str(skills))), skills)


if __name__ == "__main__":
    main()
