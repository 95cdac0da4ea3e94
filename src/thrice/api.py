"""The public Python names. Everything else in the package may change between releases.

Nothing here decides a draft: that takes a person, through the commands.
"""

from thrice.errors import UserError
from thrice.model.candidates import Candidate
from thrice.model.events import Event
from thrice.review.queue.drafts import Draft, pending_drafts
from thrice.scan.drafts import Drafted, draft_candidates
from thrice.scan.record import record_event
from thrice.scan.run import ScanOptions, ScanReport, scan
from thrice.workspace.paths import Workspace, open_workspace

__all__ = [
    "Candidate",
    "Draft",
    "Drafted",
    "Event",
    "ScanOptions",
    "ScanReport",
    "UserError",
    "Workspace",
    "draft_candidates",
    "open_workspace",
    "pending_drafts",
    "record_event",
    "scan",
]
