"""All that one reading is about: the work in its scope, the digest's entries, and what is already settled."""

from functools import cached_property

from thrice.agents.own_skills import SHIPPED_MARK
from thrice.errors import UserError
from thrice.mining.work import Work
from thrice.project import told
from thrice.reading.digest.catalogue import Catalogue, session_named, sessions_about
from thrice.reading.digest.entries import Entry, details
from thrice.reading.digest.layout import Digest, lay_out, room_beside
from thrice.reading.digest.told import guides_text, settled_text, told_text
from thrice.reading.settled import Settled, settled_ideas
from thrice.reading.state import Request, changing_state
from thrice.upkeep.logged_work import logged_work
from thrice.workspace.paths import Workspace
from thrice.workspace.redaction import redactor_for

# In characters.
_LEAST_TOLD_ROOM, _MOST_TOLD_ROOM = 36_000, 80_000
_SETTLED_ROOM = _GUIDES_ROOM = 8_000


class History:
    def __init__(self, workspace: Workspace, request: Request) -> None:
        self.workspace, self.request = workspace, request
        self.redact = redactor_for(workspace)
        self.levels = details(self.redact)
        self.work: Work = logged_work(workspace, request.since, all_projects=request.all_projects)

    @cached_property
    def instructions(self) -> list[told.Told]:
        return told.instructions(self.workspace, nested=True)

    @cached_property
    def skills(self) -> list[told.Told]:
        return [one for one in told.skills(self.workspace) if SHIPPED_MARK not in one.text]

    @cached_property
    def guides(self) -> list[told.Told]:
        return told.contributing_guides(self.workspace)

    @cached_property
    def settled(self) -> list[Settled]:
        return settled_ideas(self.workspace)

    @cached_property
    def sessions(self) -> set[str]:
        """Those that the request narrows it to; none where all are read."""
        if self.request.session:
            return {session_named(self.request.session, self.work)}
        return sessions_about(self.request.about, self.work) if self.request.about else set()

    @cached_property
    def shown(self) -> Catalogue:
        """The entries of the digest, each with its id."""
        if not self.catalogue.turns:
            raise UserError(
                "No agent session of this repository was found.",
                hint="Run `thrice doctor` to see where thrice looks, or pass `--all-projects`.",
            )
        return self.labelled(
            self.catalogue.within(self.sessions) if self.sessions else self.catalogue.recurring()
        )

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.of(self.work)

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        """Also the entries of earlier digests, which a reply may still cite."""
        shown = self.shown.entries if self.catalogue.turns else []  # an audit's fixes need no history
        return {entry.id: entry for entry in (*shown, *self.catalogue.entries) if entry.id}

    def labelled(self, entries: Catalogue) -> Catalogue:
        with changing_state(self.workspace) as state:
            state.label(entries.entries)
            state.label(self.catalogue.entries, only_known=True)
        return entries

    def digest(self, brief: str, entries: Catalogue) -> Digest:
        settled = settled_text(self.settled, self.redact, _SETTLED_ROOM)
        guides = guides_text(self.guides, self.redact, _GUIDES_ROOM)
        room = max(room_beside(entries, self.levels) - len(brief + settled + guides), _LEAST_TOLD_ROOM)
        known = told_text(self.instructions, self.skills, self.work, self.redact, min(room, _MOST_TOLD_ROOM))
        head = "\n\n".join(filter(None, [brief, known, guides, settled]))
        shown = set(entries.turns)
        for entry in entries.turns:
            entry.repeats = entry.repeats if entry.repeats in shown else None
        return lay_out(head, entries, self.levels)
