import click

from thrice.cli.common import at_terminal, current_workspace, json_option, print_json, say
from thrice.cli.ui.screen import show_draft, show_evidence
from thrice.review.drafts import find_draft, side_files
from thrice.review.evidence import gather_evidence, update_diff
from thrice.workspace.files import read_text
from thrice.workspace.provenance import provenance_files


@click.command()
@click.argument("name")
@click.option(
    "--provenance", is_flag=True, help="Also print the whole PROVENANCE.md, which approval commits."
)
@json_option
def show(name: str, provenance: bool, as_json: bool) -> None:
    """Print a draft, its evidence, and the digest that `approve --digest` takes."""
    workspace = current_workspace()
    draft = find_draft(workspace, name)
    skill = draft.skill
    evidence = gather_evidence(workspace, draft)
    diff = update_diff(workspace, draft)
    files = [skill.file, *side_files(skill)]
    evidence_files = provenance_files(skill.folder) if provenance else []
    if as_json:
        texts = {
            path.relative_to(skill.folder).as_posix(): read_text(path) for path in files + evidence_files
        }
        facts = evidence._asdict() | {"steps": [step._asdict() for step in evidence.steps]}
        print_json(draft.as_json(workspace) | {"files": texts, "diff": "\n".join(diff), "evidence": facts})
        return
    if at_terminal():
        show_draft(workspace, draft, evidence)
    else:
        # An agent or a pipe gets the exact text.
        for path in files[bool(diff and skill.field("target")) :]:  # the rest of a target stays as it is
            say(f"==> {workspace.display(path)} <==\n{read_text(path)}")
        if diff:
            say("\n".join([*diff, ""]))
        show_evidence(draft, evidence)
    for path in evidence_files:
        say(f"\n==> {workspace.display(path)} <==\n{read_text(path)}")
    say(f"\nDigest: {draft.digest}")
    say(f"  thrice approve {draft.name} --digest {draft.digest[:12]}")
    say(f'  thrice reject {draft.name} --reason "…"')
    say(f"  thrice edit|defer|submit {draft.name}")
