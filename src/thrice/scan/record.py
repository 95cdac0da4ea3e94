"""Logs events that no history holds."""

import os
from typing import Any

from thrice.errors import UserError
from thrice.history.excerpts import make_storable
from thrice.model.events import Event
from thrice.times import stamp
from thrice.workspace import clock
from thrice.workspace.log.events import open_log, redact_event
from thrice.workspace.log.lines import foreign_event
from thrice.workspace.paths import Workspace
from thrice.workspace.redaction import redactor_for
from thrice.workspace.scaffold import initialise


def record_event(workspace: Workspace, fields: dict[str, Any]) -> Event:
    """Appends one event, redacted. Each call is one occurrence, however alike two are."""
    redact = redactor_for(workspace)
    try:
        event = foreign_event({"agent": "user"} | fields, stamp(clock.now()))
    except ValueError as error:
        raise UserError(
            f"That event cannot be logged: {error}.",
            hint='Pass `--event NAME`, or pipe in JSON such as {"event": "deploy", "target": "staging"}.',
        ) from None
    event.id = os.urandom(8).hex()
    make_storable(redact_event(event, redact), redact)
    initialise(workspace)
    with open_log(workspace, redact) as log:
        log.append([event])
    return event
