"""A reading, from start to end: digest, ask, check, and give the refusals back once."""

import os
from collections import Counter
from functools import cached_property

import msgspec

from thrice.errors import UserError
from thrice.model.candidates import WATCH
from thrice.reading.accept import Taken, take_reply
from thrice.reading.asking import ask
from thrice.reading.checks.sources import source_in
from thrice.reading.digest.layout import MAX_CHARACTERS, Digest
from thrice.reading.history import History
from thrice.reading.prompts import ANSWER, brief_for, closing, repair_prompt
from thrice.reading.reply import MAX_DRAFTS, Reply
from thrice.reading.state import Request, changing_state, load_state
from thrice.reading.writers import Writer
from thrice.workspace.files import write_atomic
from thrice.workspace.paths import DIGEST, Workspace

_NOTE_ROOM = 300


class Reading:
    def __init__(self, workspace: Workspace, request: Request) -> None:
        self.workspace, self.history = workspace, History(workspace, request)

    @cached_property
    def digest(self) -> Digest:
        return self.history.digest(brief_for(self.history), self.history.shown)

    @property
    def sessions_by_agent(self) -> Counter[str]:
        agents = {entry.turn.session: entry.events[0].agent for entry in self.history.shown.turns}
        return Counter(agent for session, agent in agents.items() if session)

    @property
    def prompts(self) -> list[str]:
        """One for each call, without the findings that will be carried forward."""
        parts = len(self.digest.parts)
        return [self.digest.call(number, closing(number, parts, None)) for number in range(1, parts + 1)]

    def send(self, writer: Writer) -> Taken:
        reply: Reply | None = None
        parts = len(self.digest.parts)
        for number in range(1, parts + 1):
            task = f"{writer.name} is reading" + f" part {number} of {parts}" * (parts > 1)
            prompt = self.digest.call(number, closing(number, parts, reply))
            reply = ask(self.workspace, writer, prompt, task, may_reuse=number < parts)
        assert reply is not None  # a digest has at least one part
        return self._repaired(self.take(reply, writer.kind), writer)

    def take(self, reply: Reply, written_by: str) -> Taken:
        taken = take_reply(self.history, reply, written_by)
        cited = [key for written in reply.drafts for key in written.evidence]
        if not (cited and all(map(source_in, cited))):  # an audit's fixes come from no reading
            self.note_offered()
        return taken

    def note_offered(self) -> None:
        if not self.history.request.is_narrow:
            with changing_state(self.workspace) as state:
                state.note_offered(self.history.work)

    def hand_out(self) -> list[str]:
        """Its pages. They are kept, since the history grows while an agent reads them."""
        pages = self.digest.pages(ANSWER, is_in_codex="CODEX_THREAD_ID" in os.environ)
        with changing_state(self.workspace) as state:
            state.request = self.history.request
            write_atomic(self.workspace.state / DIGEST, msgspec.json.encode(pages))
        return pages

    def _repaired(self, taken: Taken, writer: Writer) -> Taken:
        """The good drafts are already kept, whatever becomes of the second call."""
        kept = sum(draft.field("kind") != WATCH for draft in taken.drafts) + taken.held_back
        refusals = [*taken.refusals[: MAX_DRAFTS * (kept < MAX_DRAFTS)], *taken.unwatched]
        if not refusals:
            return taken
        done = [draft.name for draft in taken.drafts if all(draft.name != one.name for one in refusals)]
        prompt = repair_prompt(self.history, refusals, done)
        try:
            reply = ask(self.workspace, writer, prompt, f"{writer.name} is repairing what was refused")
        except UserError as error:
            return taken._replace(note=f"{taken.note} The repair failed: {error}".strip())
        repaired = take_reply(self.history, reply, writer.kind, kept_before=kept)
        given = {written.name for written in reply.drafts}
        dropped = [refusal for refusal in taken.refusals if refusal.draft.get("name") not in given]
        return taken.then(repaired._replace(refusals=dropped + repaired.refusals))


def pages_handed_out(workspace: Workspace, request: Request) -> list[str]:
    """Those of the last digest, if it was made for this request."""
    path = workspace.state / DIGEST
    if not path.exists() or (request.is_narrow and load_state(workspace).request != request):
        return []
    return msgspec.json.decode(path.read_bytes(), type=list[str])


def first_pages(pages: list[str]) -> list[str]:
    """As many as one call holds."""
    sizes = [len("\n".join(pages[:number])) for number in range(1, len(pages) + 1)]
    if sizes[-1] <= MAX_CHARACTERS:
        return pages
    return [page for page, size in zip(pages, sizes, strict=True) if size <= MAX_CHARACTERS - _NOTE_ROOM]
