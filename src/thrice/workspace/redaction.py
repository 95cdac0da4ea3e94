"""Redaction with a repository's own patterns. It is apart from `settings`, which must load quickly."""

from thrice.privacy.redact import Redactor
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import load_settings


def redactor_for(workspace: Workspace | None) -> Redactor:
    return Redactor(load_settings(workspace).redact if workspace else ())
