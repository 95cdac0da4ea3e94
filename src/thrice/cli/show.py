import click
import msgspec

from thrice.cli.common import at_terminal, current_workspace, json_option, print_json, say
from thrice.cli.ui.delivery import report_deliveries, report_offers
from thrice.cli.ui.screen import quotes_text, show_evidence, show_files, show_rules, show_run
from thrice.review.decisions.updates import update_diff
from thrice.review.queue.drafts import RULE, side_files
from thrice.review.queue.evidence import candidate_of, gather_evidence
from thrice.review.queue.lookup import DRAFT, look_up
from thrice.review.queue.real_run import has_real_run, real_run
from thrice.review.record.cited_events import quotes_of
from thrice.review.rules.delivery import deliveries
from thrice.review.rules.placement import placement_for
from thrice.review.rules.rule_bullets import rules_diff
from thrice.review.rules.rule_lines import RuleFinder
from thrice.times import local_day
from thrice.upkeep.watches.trial import trial_of
from thrice.workspace.files import read_text
from thrice.workspace.provenance import provenance_files


@click.command()
@click.argument("name")
@click.option(
    "--provenance", is_flag=True, help="Also print PROVENANCE.md, which approval commits, and its events."
)
@json_option
def show(name: str, provenance: bool, as_json: bool) -> None:
    """Print a draft, its evidence, and the digest that `approve --digest` takes; or what is approved."""
    workspace = current_workspace()
    draft, state, decision = look_up(workspace, name)
    skill, is_pending = draft.skill, state == DRAFT
    evidence = gather_evidence(workspace, draft, is_pending=is_pending)
    diff = update_diff(workspace, draft) if is_pending else []
    candidate = candidate_of(workspace, draft)
    run = real_run(workspace, candidate) if candidate and has_real_run(candidate) else None
    added = (
        rules_diff(workspace, [skill], placement_for(workspace)) if is_pending and draft.kind == RULE else []
    )
    lines = RuleFinder(workspace).copies_of(skill)[:1] if state == "rule" else []
    found = [delivery for line in lines for delivery in deliveries(workspace, line.file)]
    files = [skill.file, *side_files(skill)]
    evidence_files = provenance_files(skill.folder) if provenance else []
    trial = trial_of(workspace, skill)
    if as_json:
        texts = {
            path.relative_to(skill.folder).as_posix(): read_text(path) for path in files + evidence_files
        }
        facts = evidence._asdict() | {"steps": [step._asdict() for step in evidence.steps]}
        facts["examples"] = msgspec.to_builtins(evidence.examples)
        facts["watch"] = trial and {"summary": trial.summary, "hits": msgspec.to_builtins(trial.hits)}
        facts["quotes"] = msgspec.to_builtins(quotes_of(workspace, skill) if provenance else [])
        print_json(
            draft.as_json(workspace)
            | {
                "files": texts,
                "diff": "\n".join(diff or added),
                "evidence": facts,
                "run": run and run._asdict(),
            }
            | {"state": state, "decision": decision and decision._asdict()}
            | {"delivery": [one.as_json() for one in found]}
            | {"rule": next(({"file": line.file, "wording": line.wording} for line in lines), None)}
        )
        return
    if at_terminal():
        show_files(workspace, draft, diff)
        if added:
            show_rules(workspace, [draft])
    else:
        # An agent or a pipe gets the exact text.
        for path in files[bool(diff and skill.field("target")) :]:  # the rest of a target stays as it is
            say(f"==> {workspace.display(path)} <==\n{read_text(path)}")
        if diff or added:
            say("\n".join([*diff, *added, ""]))
    show_evidence(draft, evidence, trial)
    if run:
        show_run(run)
    for path in evidence_files:
        say(f"\n==> {workspace.display(path)} <==\n{read_text(path)}")
    if provenance and (quotes := quotes_text(workspace, draft)):
        say(quotes)
    if is_pending:
        say(f"\nDigest: {draft.digest}")
        say(f"  thrice approve {draft.name} --digest {draft.digest[:12]}")
        say(f'  thrice reject {draft.name} --reason "…"')
        say(f"  thrice edit|defer|submit {draft.name}")
    elif decision:
        say(f"\n{decision.action.capitalize()} by {decision.who} on {local_day(decision.ts)}.")
    else:
        say("\nNo decision on it is recorded.")
    for line in lines:
        say(f"Now in {line.file}, line {line.lines.start + 1}: {line.wording}")
    report_deliveries(found)
    report_offers(found)
