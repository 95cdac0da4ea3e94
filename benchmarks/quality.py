"""Checks what is found in real histories: `python -m benchmarks.quality HISTORIES [EXPECTATIONS]`."""

import argparse
import re
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.scratch import Scratch, histories_in

TOP = 5
Record = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path)
    parser.add_argument(
        "expectations", type=Path, nargs="?", default=Path(__file__).with_name("expectations.toml")
    )
    parser.add_argument("--drafts", action="store_true", help="print each top draft, for reading")
    arguments = parser.parse_args()
    expected = tomllib.loads(arguments.expectations.read_text(encoding="utf-8"))
    problems = []
    with tempfile.TemporaryDirectory() as folder:
        histories = histories_in(arguments.histories, Path(folder, "histories"))
        problems += [f"{name} is missing" for name in expected if name not in histories]
        for name, history in histories.items():
            scratch = Scratch(Path(folder, name))
            print(name)
            for found in scratch.scan(history, TOP)["candidates"]:
                print(f"  {found['suggested_skill_name']} ({found['kind']}): {found['why']}")
            for label, problem in judge(
                expected.get(name, []), scratch.thrice("candidates", "--all")["candidates"]
            ):
                print(f"  {'MISSED' if problem else 'ok':6} {label} {problem}")
                problems.append(problem)
            for draft in scratch.thrice("draft")["drafts"] if arguments.drafts else []:
                print((scratch.repository / draft["path"] / "SKILL.md").read_text(encoding="utf-8"))
    print(f"{problems.count('')} of {len(problems)} expectations met")
    sys.exit(any(problems))


def judge(expectations: list[Record], candidates: list[Record]) -> Iterator[tuple[str, str]]:
    """Each expectation's label, and what is wrong; "" where it is met."""
    for expected in expectations:
        pattern = re.compile(".*".join(expected.get("steps", [])), re.DOTALL)
        matching = [
            found
            for found in candidates
            if pattern.search("\n".join(found["steps"]))
            and re.search(expected.get("says", ""), f"{found['suggested_skill_name']} {found['description']}")
        ]
        label = f"{expected['expect']}: {', '.join(expected.get('steps', [])) or expected['says']}"
        yield label, _problem(expected, matching, candidates)


def _problem(expected: Record, matching: list[Record], candidates: list[Record]) -> str:
    surfaced = [found for found in matching if found["state"] == "surfaced"]
    match expected["expect"]:
        case "surfaced":
            return "" if len(surfaced) == 1 else f"surfaced {len(surfaced)} times"
        case "covered":
            covers = [found["covered_by"] for found in matching]
            return "" if covers == [expected["covered_by"]] and not surfaced else f"covered by {covers}"
        case "rule":
            rules = [found for found in candidates if found["kind"] == "trap"]
            return "" if rules and rules[0] in surfaced else "is not the first rule"
        case "absent":
            return "was found" if matching else ""
    return "is not a known expectation"


if __name__ == "__main__":
    main()
