"""Scores what is found against keys: `python -m benchmarks.quality HISTORIES [KEYS] [--drafts FOLDER]`.

A key, NAME.json, lists what a history's owner would want written down. An item is found when all of its
patterns match one of the first ten drafts, leads included, less its metadata and provenance.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.scratch import THRICE, Scratch, histories_in, without_metadata

FIRST = 10
TARGET = 0.45
Record = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path)
    parser.add_argument("keys", type=Path, nargs="?", help="by default, beside the histories")
    parser.add_argument("--drafts", type=Path, help="write each history's surfaced drafts here, for grading")
    arguments = parser.parse_args()
    results: list[bool] = []
    with tempfile.TemporaryDirectory() as folder:
        for name, history in histories_in(arguments.histories, Path(folder, "histories")).items():
            drafts = first_drafts(Scratch(Path(folder, name)), history)
            print(name)
            for found, _ in drafts:
                state = "lead" if found["lead"] else found["state"]
                print(f"  {found['rank']:2} {found['suggested_skill_name']} ({found['kind']}, {state})")
            key = (arguments.keys or arguments.histories) / f"{name}.json"
            for item in json.loads(key.read_text(encoding="utf-8")) if key.exists() else []:
                results.append(any(matches(item, text) for found, text in drafts if found["rank"] <= FIRST))
                print(f"  {'found' if results[-1] else 'MISSED':6} {item['id']} ({item['kind']})")
            if arguments.drafts:
                _save_surfaced(drafts, arguments.drafts / f"{name}.md")
    print(f"{sum(results)} of {len(results)} key items are among the first {FIRST} candidates")
    sys.exit(not results or sum(results) < TARGET * len(results))


def first_drafts(scratch: Scratch, history: Path) -> list[tuple[Record, str]]:
    """The first candidates and all that surfaced, each with its draft's text."""
    (scratch.repository / "config").mkdir()
    (scratch.repository / "config/BUDGET.md").write_text("---\nmax_pending: 20\n---\n")
    scratch.scan(history, 3)
    candidates = scratch.thrice("candidates", "--all")["candidates"]
    candidates = [found for found in candidates if found["rank"] <= FIRST or found["state"] == "surfaced"]
    if candidates:
        scratch.run(THRICE, "draft", *(found["cluster_id"] for found in candidates))
    texts = [
        path.read_text(encoding="utf-8") for path in scratch.repository.glob("skills/drafts/*/SKILL.md*")
    ]
    return [
        (found, without_metadata(next(t for t in texts if found["cluster_id"] in t))) for found in candidates
    ]


def matches(item: Record, text: str) -> bool:
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in item["match"])


def _save_surfaced(drafts: list[tuple[Record, str]], path: Path) -> None:
    surfaced = [f"<!-- {found['why']} -->\n{text}" for found, text in drafts if found["state"] == "surfaced"]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(surfaced), encoding="utf-8")


if __name__ == "__main__":
    main()
