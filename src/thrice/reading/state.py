"""What readings remember: the ids that were handed out, the last request, and when to offer the next."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from thrice.errors import UserError
from thrice.mining.work import Work
from thrice.model.events import event_id
from thrice.reading.digest.entries import Entry
from thrice.workspace.files import write_atomic
from thrice.workspace.locks import locked
from thrice.workspace.paths import Workspace

_VERSION = 1
_FIRST_SESSIONS = 2  # in fewer, nothing can recur
_NEW_SESSIONS, _NEW_PROMPTS = 3, 50  # enough for a new habit to show


class Request(msgspec.Struct, frozen=True):
    """What a reading is of."""

    about: str = ""
    session: str = ""
    all_projects: bool = False
    since: str = ""

    @property
    def is_narrow(self) -> bool:
        return bool(self.about or self.session)


class ReadingState(msgspec.Struct):
    version: int = _VERSION
    never: bool = False
    sessions: int = 0  # in the history, when it was last read or the person last declined
    prompts: int = 0
    request: Request = Request()  # of the last printed prompt, which `--reply` answers
    ids: dict[str, str] = {}  # by a hash of the entry's key; an id is never given to another

    def is_due(self, work: Work) -> bool:
        sessions, prompts = _extent(work)
        if self.never or sessions < _FIRST_SESSIONS:
            return False
        is_grown = sessions - self.sessions >= _NEW_SESSIONS or prompts - self.prompts >= _NEW_PROMPTS
        return is_grown or not self.sessions

    def note_offered(self, work: Work) -> None:
        self.sessions, self.prompts = _extent(work)

    def label(self, entries: Iterable[Entry], *, only_known: bool = False) -> None:
        """Gives each entry the id that it had before, or else the next of its letter."""
        given = Counter(known[0] for known in self.ids.values())
        for entry in entries:
            key = event_id(entry.LETTER, entry.key)[:12]
            if key not in self.ids and not only_known:
                given[entry.LETTER] += 1
                self.ids[key] = f"{entry.LETTER}{given[entry.LETTER]}"
            entry.id = self.ids.get(key, "")


def load_state(workspace: Workspace) -> ReadingState:
    path = workspace.state / "reading.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=ReadingState) if path.exists() else ReadingState()
    except msgspec.MsgspecError as error:
        raise UserError(
            f"{workspace.display(path)} is damaged: {error}.",
            hint="Delete it. Only the ids of the last digest, and whether to offer a reading, are lost.",
        ) from None


@contextmanager
def changing_state(workspace: Workspace) -> Iterator[ReadingState]:
    with locked(workspace.lock_file):
        state = load_state(workspace)
        yield state
        write_atomic(workspace.state / "reading.json", msgspec.json.encode(state))


def _extent(work: Work) -> tuple[int, int]:
    return len({turn.session for turn in work.turns}), len(work.prompts)
