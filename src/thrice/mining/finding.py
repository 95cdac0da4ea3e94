"""What every detector's findings have in common."""

from collections.abc import Iterable
from dataclasses import dataclass

from thrice.model.events import Event


@dataclass(eq=False, kw_only=True)
class Finding:
    occasions: list[Event]  # one event for each time that it happened

    @property
    def signature(self) -> list[str]:
        """What it is known by, in decisions that outlive this history."""
        raise NotImplementedError

    @property
    def sessions(self) -> int:
        return sessions_in(self.occasions)


def sessions_in(events: Iterable[Event]) -> int:
    """An event that was logged outside any session counts as one."""
    return len({event.session or event.id for event in events})
