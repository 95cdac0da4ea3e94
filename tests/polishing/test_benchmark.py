"""The two steps of benchmarks/polish.py, on a made-up history."""

import re
import subprocess
import sys
from pathlib import Path

from tests.polishing.work import SHIP, TRAP, plant, reply, written
from tests.support import ROOT


def benchmark(*arguments):
    command = [sys.executable, "-m", "benchmarks.polish", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_it_writes_the_prompt_and_sorts_the_drafts_of_a_reply(repo, tmp_path):
    ship, trap = plant(repo)
    folder, history = tmp_path / "measure", Path.home() / ".claude/projects"
    assert benchmark("prompts", folder, history).returncode == 0
    assert {ship, trap} <= set(re.findall(r"Finding (\w+)", (folder / "prompts/projects.txt").read_text()))
    assert "Give a new folder" in benchmark("prompts", folder, history).stderr
    unanswered = benchmark("check", folder)
    assert unanswered.returncode == 1 and "is missing" in unanswered.stdout

    drafts = [written([trap], TRAP, "use-the-profile"), written([ship], SHIP.replace("--strict", "--fast"))]
    (folder / "replies/projects.json").write_text(reply(*drafts))
    for _ in range(2):
        assert "1 accepted and 1 refused, from 1 of 1 replies" in benchmark("check", folder).stdout
    accepted, refused = ((folder / part / "projects.md").read_text() for part in ("accepted", "refused"))
    assert TRAP in accepted and "metadata" not in accepted
    assert "the flag `./tools/verify --fast`" in refused and "# Ship to staging" in refused
