"""Takes one change back out of a text that may have changed elsewhere since."""

import re
from itertools import product, takewhile


def without_diff(text: str, diff: str, original: str) -> str | None:
    """None where the lines that the unified `diff` wrote are no longer there, once.

    A stored diff has lost the spaces at the ends of its lines. They are taken from `original`.
    """
    lines = text.splitlines()
    exact = {line.rstrip(): line for line in original.splitlines()}
    hunks = re.split(r"(?m)^@@ .*\n", diff)[1:]
    for hunk in reversed(hunks):
        rows = [(row[:1].strip(), row[1:].rstrip()) for row in hunk.splitlines()]
        lead, trail = (len(list(takewhile(lambda row: not row[0], side))) for side in (rows, rows[::-1]))
        start = _place_of([line for sign, line in rows if sign != "-"], lead, trail, lines)
        if start is None:
            return None
        changed = rows[lead : len(rows) - trail]
        end = start + sum(sign != "-" for sign, _ in changed)
        lines[start:end] = [exact.get(line, line) for sign, line in changed if sign != "+"]
    return "".join(f"{line}\n" for line in lines) if hunks else None


def _place_of(written: list[str], lead: int, trail: int, lines: list[str]) -> int | None:
    """Where the changed lines start, going by as much of the context around them as is still there."""
    present = [line.rstrip() for line in lines]
    for skipped, cut in sorted(product(range(lead + 1), range(trail + 1)), key=sum):
        wanted = written[skipped : len(written) - cut]
        places = [n for n in range(len(present) + 1) if present[n : n + len(wanted)] == wanted]
        if len(places) == 1:
            return places[0] + lead - skipped
    return None
