"""Offers a project's new lessons to the person's other projects."""

from thrice.cli.common import say
from thrice.cli.ui import prompts
from thrice.cli.ui.decisions import staying_in_the_queue
from thrice.cli.ui.rows import tick_row
from thrice.lessons.offers import Shareable, new_offers, note_offered, set_shared
from thrice.privacy.redact import Redactor
from thrice.text import count
from thrice.workspace.paths import Workspace

_AT_A_TIME = 20
_QUESTION = "Lessons that could serve your other projects.\nShare which?"


def offer_sharing(workspace: Workspace) -> None:
    """Shows each lesson once, in full and unticked. With none, it prints nothing."""
    with staying_in_the_queue():
        waiting = new_offers(workspace)
        if not (offers := waiting[:_AT_A_TIME]):
            return
        say()
        ticked = _ticked(offers)
        set_shared(ticked, True)
        note_offered(offers)
        say(f"Shared {len(ticked)} of {count(len(offers), 'lesson')}. To change that: `thrice memory share`.")
        if waiting != offers:
            say(f"The next review offers more of the other {len(waiting) - len(offers):,}.")


def _ticked(offers: list[Shareable]) -> list[Shareable]:
    redact = Redactor()
    rows = [(one, [*tick_row(*redact(one.text).splitlines()), ("", "\n")]) for one in offers]
    fitting = [(one, row) for one, row in rows if prompts.fits_the_screen(row)]
    ticked = prompts.tick(_QUESTION, fitting) if fitting else []
    for one, row in rows:
        if not prompts.fits_the_screen(row):
            say(redact(one.text))
            if prompts.confirm("Share this lesson with your other projects?", default=False):
                ticked.append(one)
    return ticked
