"""What every detector gives the selector."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from thrice.model.events import Event


@dataclass(eq=False, kw_only=True)
class Finding:
    occasions: list[Event]  # one event for each time that it happened
    quality: float = 1.0  # what one occasion costs the person, and how sure the detector is of it
    is_lead: bool = False  # it takes judgement to state
    explains: set[Hashable] = field(default_factory=set)  # the steps and sentences that set it apart
    aliases: list[list[str]] = field(default_factory=list)  # other signatures under which it may be decided
    value: float = 0.0  # given by the selector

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


def days_in(events: Iterable[Event]) -> int:
    return len({event.ts[:10] for event in events})
