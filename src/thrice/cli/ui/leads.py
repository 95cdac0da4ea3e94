"""Offers the leads: real repetition that takes judgement to state. Nothing is drafted unasked."""

import click

from thrice.cli.common import say
from thrice.cli.ui import prompts
from thrice.cli.ui.decisions import staying_in_the_queue
from thrice.cli.ui.queue import Queue
from thrice.cli.ui.rows import heading, lead_row
from thrice.cli.ui.screen import show_lead, show_run
from thrice.model.candidates import Candidate
from thrice.review.real_run import has_real_run, real_run
from thrice.review.window import lapse_of
from thrice.scan.drafts import draft_candidates
from thrice.text import count, printable
from thrice.workspace.settings import load_settings

_SIFT = "sifts"
_WHAT_THEY_ARE = "What is left does repeat, but takes your judgement to state or dismiss."


def offer_leads(queue: Queue, leads: list[Candidate]) -> bool:
    """Says whether the queue has gained anything, rather than the person quitting."""
    say()
    settings = load_settings(queue.workspace)
    old = {lead.cluster_id: lapse_of(settings, lead.kind, [run.ts for run in lead.runs]) for lead in leads}
    rows = [(lead, lead_row(lead, old[lead.cluster_id])) for lead in leads]
    question = heading(f"{_WHAT_THEY_ARE}\n{count(len(leads), 'lead')}", list(old.values()))
    sift = ("m", _SIFT, "Have your own model sift them, and draft the best; asks first")
    while (chosen := prompts.choose_row(question, rows, [sift])) != prompts.BACK:
        with staying_in_the_queue():
            if isinstance(chosen, str):
                from thrice.cli.polish import polish  # slow to import

                click.get_current_context().invoke(polish, leads=True)
            else:
                show_lead(chosen, str(old[chosen.cluster_id] or ""))
                if _offer_a_draft(queue, chosen):
                    return True
        if queue.waiting():
            return True
    return False


def _offer_a_draft(queue: Queue, lead: Candidate) -> bool:
    """Says whether it was drafted."""
    if has_real_run(lead):
        show_run(real_run(queue.workspace, lead))
    actions = [
        ("d", "draft", "write a draft from this, to edit, polish, approve or reject"),
        ("b", prompts.BACK, "to the leads, drafting nothing"),
    ]
    if prompts.choose_action(printable(lead.suggested_skill_name), actions) == prompts.BACK:
        return False
    written = draft_candidates(queue.workspace, [lead.cluster_id]).written
    if written:
        queue.review(written[0].name)
    else:
        say("The queue is full. Approve or reject some of the pending drafts first.")
    return bool(written)
