"""Drafts from the first 60% of each history's sessions, and replays the rest, in which no rule was in force.

    python -m benchmarks.quality prompts FOLDER HISTORY... [--projects OUTLINES]
    python -m benchmarks.follow_up cut FOLDER
    python -m benchmarks.quality take FOLDER
    python -m benchmarks.follow_up score FOLDER

`cut` takes the later sessions out of each log, and writes prompt.txt again. Save a model's answer as
benchmarks.quality says. `score` runs the watches that were kept over the whole log.
"""

import argparse
import json
import shutil
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.scratch import THRICE, Scratch
from thrice.drafting.traps import trap_candidate
from thrice.drafting.watches import watch_metadata
from thrice.mining.finding import sessions_in
from thrice.mining.run import traps_since
from thrice.mining.work import Work
from thrice.model.watches import Watch
from thrice.upkeep.logged_work import logged_work
from thrice.upkeep.watches.follow_up import sightings_for
from thrice.upkeep.watches.verdicts import can_guard, verdict_on
from thrice.workspace.paths import open_workspace

_EARLY_SHARE = 0.6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=("cut", "score"))
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    totals: Counter[str] = Counter()
    for prompt in sorted(arguments.folder.resolve().glob("*/prompt.txt")):
        cut(prompt.parent) if arguments.step == "cut" else score(prompt.parent, totals)
    for label, number in sorted(totals.items()):
        print(f"{number:6} {label}")


def cut(case: Path) -> None:
    scratch = Scratch(case / "scan")
    shutil.copytree(scratch.repository, case / "whole", symlinks=True)
    events = logged_work(open_workspace(case / "whole")).events
    starts = sorted({event.session: event.ts for event in reversed(events)}.values())
    end = starts[int(len(starts) * _EARLY_SHARE)]
    (case / "cut.txt").write_text(end)
    for log in scratch.repository.glob("**/PATTERNS*.jsonl"):
        lines = log.read_bytes().splitlines(keepends=True)
        log.write_bytes(b"".join(line for line in lines if json.loads(line)["ts"] < end))
    for derived in (".git/thrice/cache", "memory/sync"):
        shutil.rmtree(scratch.repository / derived, ignore_errors=True)
    (scratch.repository / ".git/thrice/reading.json").unlink()
    (case / "prompt.txt").write_text(scratch.run(THRICE, "draft", "--prompt"), encoding="utf-8")


def mined_in(early: Work) -> list[dict[str, str]]:
    """The traps that need no model, with the watches that they derive."""
    found = (trap_candidate(trap) for trap in traps_since(early, "") if trap.fix and trap.is_exact)
    return [
        {"name": one.suggested_skill_name, "kind": one.kind, "rule": "", **watch_metadata(one)}
        for one in found
        if one
    ]


def score(case: Path, totals: Counter[str]) -> None:
    work, end = logged_work(open_workspace(case / "whole")), (case / "cut.txt").read_text()
    written = json.loads((case / "watches.json").read_text(encoding="utf-8"))
    for draft in written + mined_in(Work([event for event in work.events if event.ts < end])):
        watch = Watch.from_metadata(defaultdict(str, draft).__getitem__)
        kind = (
            "rules and updates" if draft["kind"] in ("trap", "update") else f"drafts of kind {draft['kind']}"
        )
        totals.update([kind, *[f"{kind}, with a watch"] * bool(watch)])
        if not watch:
            continue
        seen = sightings_for(watch, draft["rule"], work)
        before, after = seen.between("", end), seen.between(end)
        verdict = verdict_on(watch, before, after)
        totals[f"verdicts: {verdict}"] += 1
        if watch.command and can_guard(watch, before):
            totals["guards"] += 1
            totals[f"later calls matched: {'failed that way' if watch.error else 'forbidden'}"] += len(
                after.hits
            )
            totals["later calls matched: passed"] += len(after.fine)
            totals["later calls matched: failed otherwise"] += len(after.others) - len(after.fine)
            calls = sorted(after.hits + after.others, key=lambda one: one.event.ts, reverse=True)
            for first in {one.event.session: one for one in calls}.values():
                outcome = (
                    "did not fail that way"
                    if first in after.others
                    else "failed that way"
                    if watch.error
                    else "forbidden"
                )
                totals[f"first in their session, so stopped: {outcome}"] += 1
        counts = (f"{sessions_in(h.event for h in s.hits)}/{sessions_in(s.chances)}" for s in (before, after))
        print(f"{case.name:16} {draft['name']:44} {' then '.join(counts):18} {verdict}")


if __name__ == "__main__":
    main()
