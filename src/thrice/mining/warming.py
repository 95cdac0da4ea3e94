"""Asks early what the detectors will ask later of functions that remember their answers.

While history is being read, every core is in use; afterwards, the same work would keep all but one waiting.
"""

from thrice.mining import knowledge
from thrice.mining.episodes import continues_task, prompt_text
from thrice.mining.output import error_line, error_lines
from thrice.mining.traps import corrections_in
from thrice.model.events import FAILED, PROMPT, SHELL, Event


def warm_up(events: list[Event]) -> None:
    for event in events:
        if event.event == PROMPT:
            continues_task(prompt_text(event))
            corrections_in(prompt_text(event))
        elif event.event == SHELL and event.payload.get("outcome") == FAILED:
            for ask in (knowledge.MISUSE.search, knowledge.BLIP.search, error_line, error_lines):
                ask(str(event.payload.get("output", "")))
