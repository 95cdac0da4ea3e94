"""Times the installed hook against a bare Python start: `.venv/bin/python benchmarks/hook.py`.

Both run through the shell, as an agent would run them, and take turns so that they share any noise.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 40
LOG_LINES = 1_000_000
LIMIT = 2.0
EVENTS = {"SessionStart": "start", "Stop": "turn", "SessionEnd": "end"}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        environment = {"HOME": folder, "PATH": os.environ["PATH"]}
        (project / "skills/drafts/ship").mkdir(parents=True)
        (project / "skills/drafts/ship/SKILL.md").write_text("---\nname: ship\n---\n")
        thrice = [sys.executable, "-m", "thrice"]
        for command in (["git", "init"], [*thrice, "install", "--agent", "claude"], [*thrice, "done"]):
            subprocess.run(command, cwd=project, env=environment, check=True, capture_output=True)
        ratios = measure(project, environment, "empty log")
        add_guard(project)
        subprocess.run(
            [*thrice, "approve", "guard-uv"], cwd=project, env=environment, check=True, capture_output=True
        )
        for command in ("git status", "uv run pytest"):  # only the second holds the guard's word
            ratios += measure(project, environment, command, {"PreToolUse": "guard"})
        write_long_log(project / "memory/patterns/PATTERNS.jsonl")
        # With this setting the worker does not mine, which would only lengthen the waits between runs.
        (project / "config").mkdir()
        (project / "config/BUDGET.md").write_text("---\npattern_detection: false\n---\n")
        ratios += measure(project, environment, f"{LOG_LINES:,} lines")
    sys.exit(f"The hook took over {LIMIT} times a bare start." if max(ratios) > LIMIT else 0)


def measure(
    project: Path, environment: dict[str, str], label: str, events: dict[str, str] = EVENTS
) -> list[float]:
    def seconds(line: str) -> float:
        payload = json.dumps(
            {"session_id": "s", "cwd": str(project), "tool_input": {"command": label}}
        ).encode()
        start = time.perf_counter()
        subprocess.run(line, shell=True, input=payload, env=environment, check=True, capture_output=True)
        elapsed = time.perf_counter() - start
        while {"scan.wanted", "scan.running"} & set(os.listdir(project / ".git/thrice")):
            time.sleep(0.02)  # so that every `end` starts a worker, and none competes with the next run
        return elapsed

    hooks = json.loads((project / ".claude/settings.local.json").read_text())["hooks"]
    ratios = []
    for name, event in events.items():
        lines = (f'"{sys.executable}" -c pass', hooks[name][0]["hooks"][0]["command"])
        pairs = [[seconds(line) for line in lines] for _ in range(RUNS)]
        bare, hook = map(statistics.median, zip(*pairs, strict=True))
        ratios.append(hook / bare)
        print(f"{label:16} {event:6} {hook * 1000:5.1f} ms   bare {bare * 1000:5.1f} ms   {hook / bare:.2f}x")
    return ratios


def add_guard(project: Path) -> None:
    """As a teammate would have committed it."""
    metadata = "{kind: guard, guards: uv, watch_command: pytest, watch_unless: uv run}"
    for folder in ("rules/uv", "guards/guard-uv"):
        (project / "memory" / folder).mkdir(parents=True)
        text = f"---\nmetadata: {metadata}\n---\n\n## Rule\n\nUse uv.\n"
        (project / "memory" / folder / "SKILL.md.draft").write_text(text)


def write_long_log(path: Path) -> None:
    with open(path, "a") as log:
        for number in range(LOG_LINES):
            event = {"ts": "2020-01-01T00:00:00Z", "agent": "a", "event": "note", "target": str(number)}
            log.write(json.dumps(event) + "\n")


if __name__ == "__main__":
    main()
