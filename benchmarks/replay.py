"""Do routines approved from the first half of a history recur in the second?

`python -m benchmarks.replay HISTORIES`. Sessions are ordered by their start, and split in the middle.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.scratch import Scratch, histories_in

TOP = 3
TARGET = 0.8
LOG = "memory/patterns/PATTERNS.jsonl"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    recurred = []
    with tempfile.TemporaryDirectory() as folder:
        for name, history in histories_in(Path(sys.argv[1]), Path(folder, "histories")).items():
            print(name)
            for skill, runs in replay(history, Path(folder, name)).items():
                print(f"  {skill}: {runs} runs in the second half")
                recurred.append(runs > 0)
    print(f"{sum(recurred)} of {len(recurred)} top-{TOP} routines recurred")
    sys.exit(sum(recurred) < TARGET * len(recurred))


def replay(history: Path, folder: Path) -> dict[str, int]:
    whole = Scratch(folder / "whole")
    whole.scan(history, TOP)
    events = [json.loads(line) for line in (whole.repository / LOG).read_bytes().splitlines()]
    events = sorted((event for event in events if event.get("session")), key=lambda event: event["ts"])
    starts = sorted({event["session"]: event["ts"] for event in reversed(events)}.values())
    middle = starts[len(starts) // 2]
    first_half = folder / "first-half.jsonl"
    first_half.write_text("".join(json.dumps(event) + "\n" for event in events if event["ts"] < middle))

    scratch = Scratch(folder / "replay")
    scratch.environment["THRICE_NOW"] = middle
    found = scratch.scan(first_half, 100)["candidates"]
    routines = [candidate["cluster_id"] for candidate in found if candidate["kind"] == "routine"]
    for draft in scratch.thrice("draft", *routines[:TOP])["drafts"] if routines else []:
        scratch.thrice("approve", draft["name"])
    scratch.environment["THRICE_NOW"] = events[-1]["ts"]
    scratch.scan(history, TOP)
    return {skill["name"]: skill["after"]["runs"] for skill in scratch.thrice("usage")["skills"]}


if __name__ == "__main__":
    main()
