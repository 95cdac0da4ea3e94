"""What the readers find in each history: `python -m benchmarks.history FOLDER`."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.scratch import histories_in
from thrice.history.files import Cursor, Scope, files_in, read_new
from thrice.model.events import EDIT, FAILED, PROMPT, SHELL, Event
from thrice.workspace.projects import Project

COLUMNS = (
    "Prompts",
    "Mid-turn",
    "On a refusal",
    "Shell calls",
    "Failed",
    "Unknown",
    "Edits",
    "Sessions with edits",
)


def events_in(history: Path) -> list[Event]:
    events: dict[str, Event] = {}
    for path, version, _ in files_in([history]):
        for event in read_new(path, version, Cursor(), Scope(Project(""), all_projects=True)).events:
            events.setdefault(event.id, event)
    return list(events.values())


def counts(events: list[Event]) -> list[int]:
    places = Counter(event.payload["where"] for event in events if event.event == PROMPT)
    outcomes = Counter(event.payload.get("outcome") for event in events if event.event == SHELL)
    edits = [event.session for event in events if event.event == EDIT]
    words = [places.total(), places["mid-turn"], places["refusal"]]
    return [*words, outcomes.total(), outcomes[FAILED], outcomes[None], len(edits), len(set(edits))]


def main(folder: Path) -> None:
    print(f"| History | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    with tempfile.TemporaryDirectory() as scratch:
        for name, history in histories_in(folder, Path(scratch)).items():
            print(f"| {name} | {' | '.join(f'{number:,}' for number in counts(events_in(history)))} |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
