"""The draft of an update to a file that a person wrote: its body is the file's whole new text."""

from thrice.drafting.render import Renderer
from thrice.drafting.watches import watch_metadata
from thrice.model.candidates import UPDATE, Candidate
from thrice.model.signatures import hash_steps
from thrice.text import one_line
from thrice.workspace.skills import DRAFT_MARKS, PROVENANCE_FILE, digest
from thrice.workspace.yamltext import join_frontmatter


def update_files(
    renderer: Renderer, candidate: Candidate, name: str, file: str, base: str, text: str
) -> dict[str, str]:
    """`base` is the digest of the target as it stands, and `text` what it would become."""
    provenance = renderer.provenance(candidate)
    metadata = {
        **DRAFT_MARKS,
        "kind": UPDATE,
        "target": candidate.subject,
        "cluster_id": candidate.cluster_id,
        "signature": ",".join(hash_steps(candidate.signature)),
        "base_sha256": base,
        "provenance_sha256": digest(provenance.encode()),
        "written_by": candidate.written_by,
        "merged": ",".join(candidate.merged),
        **watch_metadata(candidate),
    }
    frontmatter = {
        "name": name,
        "description": one_line(candidate.plan.description, 300),
        "metadata": {key: value for key, value in metadata.items() if value},
    }
    return {file: join_frontmatter(frontmatter, text), PROVENANCE_FILE: provenance}


def with_change(text: str, old: str, new: str) -> str | None:
    """Puts `new` in place of `old`, or with no `old` at the end. None unless `old` is there just once."""
    if not old:
        return f"{text.rstrip()}\n\n{new.strip()}\n".lstrip("\n")
    return text.replace(old, new) if text.count(old) == 1 else None
