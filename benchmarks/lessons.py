"""How much a search over 10,000 learnings adds to start-up: `python benchmarks/lessons.py`.

Everything runs in a scratch home. Figures are CPU time, which a busy machine changes least.
"""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

LEARNINGS = 10_000
ROUNDS = 15
WORDS = "cache docker retry schema token index deploy fixture timeout queue lock build query pool flag log"
START_UP = ("--version",)
SEARCHES = {
    "one match": ("memory", "search", "case-7777"),
    "thousands of matches": ("memory", "search", "docker", "--format", "json"),
    "no match": ("memory", "search", "absent"),
}


def made_up_export() -> dict[str, list[dict[str, str]]]:
    choose = random.Random(0)
    entries = [
        {
            "description": " ".join([*choose.choices(WORDS.split(), k=14), f"case-{number}"]),
            "project": f"project-{number % 40}",
            "category": "general",
            "timestamp": f"2026-{choose.randint(1, 12):02}-{choose.randint(1, 28):02}T12:00:00Z",
        }
        for number in range(LEARNINGS)
    ]
    return {"patterns": entries[::3], "mistakes": entries[1::3], "successes": entries[2::3]}


def milliseconds(arguments: tuple[str, ...], home: str) -> float:
    environment = {"PATH": os.environ["PATH"], "HOME": home, "THRICE_HOME": home}
    command = [sys.executable, "-m", "thrice", *arguments]
    start = _used_by_commands()
    subprocess.run(command, cwd=home, env=environment, check=True, stdout=subprocess.DEVNULL)
    return (_used_by_commands() - start) * 1000


def _used_by_commands() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "export.json").write_text(json.dumps(made_up_export()))
        Path(home, "config.yaml").write_text("memory:\n  enabled: true\n")  # reading it costs time too
        milliseconds(("memory", "import", "export.json"), home)
        commands = [START_UP, *SEARCHES.values()]
        # Interleaved, so that a busy moment slows every command alike.
        rounds = [[milliseconds(command, home) for command in commands] for _ in range(ROUNDS)]
    start_up, *searches = map(statistics.median, zip(*rounds, strict=True))
    print(f"start-up (thrice --version): {start_up:.0f} ms, median of {ROUNDS}")
    for name, taken in zip(SEARCHES, searches, strict=True):
        print(f"search, {name}: {taken:.0f} ms, of which {taken - start_up:.0f} after start-up")


if __name__ == "__main__":
    main()
