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
from thrice.mining.watching import Sightings
from thrice.mining.work import Work
from thrice.model.events import FAILED, OK
from thrice.model.watches import Watch
from thrice.upkeep.logged_work import logged_work
from thrice.upkeep.watches.follow_up import sightings_for
from thrice.upkeep.watches.verdicts import can_guard, verdict_on
from thrice.workspace.paths import open_workspace

_EARLY_SHARE = 0.6
_OUTCOMES = {OK: "passed", FAILED: "failed otherwise"}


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


def count_stops(watch: Watch, later: Sightings, totals: Counter[str]) -> None:
    """A guard stops only the first call of a session that it matches."""
    stopped: set[str] = set()
    for call in sorted(later.hits + later.others, key=lambda one: one.event.ts):
        outcome = _OUTCOMES.get(call.event.payload.get("outcome"), "outcome unknown")
        if call in later.hits:
            outcome = "failed that way" if watch.error else "forbidden"
        totals[f"later calls that a guard matches: {outcome}"] += 1
        totals[f"later calls that a guard stops: {outcome}"] += call.event.session not in stopped
        stopped.add(call.event.session)


def score(case: Path, totals: Counter[str]) -> None:
    work, end = logged_work(open_workspace(case / "whole")), (case / "cut.txt").read_text()
    written = json.loads((case / "watches.json").read_text(encoding="utf-8"))
    counted: set[str] = set()  # a model's rule and a mined one may guard the same calls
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
        if watch.command and can_guard(watch, before) and counted.isdisjoint(h.event.id for h in before.hits):
            counted.update(hit.event.id for hit in before.hits)
            totals["guards"] += 1
            count_stops(watch, after, totals)
        counts = (f"{sessions_in(h.event for h in s.hits)}/{sessions_in(s.chances)}" for s in (before, after))
        print(f"{case.name:16} {draft['name']:44} {' then '.join(counts):18} {verdict}")


if __name__ == "__main__":
    main()
