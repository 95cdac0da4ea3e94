import click

from thrice.cli.annotations import annotation, github_option, plain_line, wants_annotations
from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.cli.scan import scan_options
from thrice.cli.ui.scan_report import run_scan
from thrice.scan.run import ScanOptions
from thrice.text import count
from thrice.upkeep.audit.finding import Audit
from thrice.upkeep.audit.summary import latest_audit
from thrice.upkeep.audit.updates import due_updates
from thrice.workspace.log.reading import is_read_only
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import load_settings


@click.command()
@click.option("--strict", is_flag=True, help="Exit 1 if there are findings.")
@github_option
@json_option
@scan_options
def audit(options: ScanOptions, strict: bool, github: bool, as_json: bool) -> None:
    """Scan, then check that the instructions, commands and skills here are still true.

    A file, task or name is stale if the project had it when the line was written, and has it no more.
    They are also checked against your sessions, and as text. No command in them is run.
    """
    workspace = current_workspace()
    if not is_read_only(workspace):
        run_scan(workspace, options)
    result = latest_audit(workspace)
    if as_json:
        keys = ("path", "line", "kind", "message")
        findings = [{key: getattr(found, key) for key in keys} for found in result.findings]
        print_json({"findings": findings, "unchecked": result.unchecked})
    else:
        _print(workspace, result, annotate=wants_annotations(github), level="error" if strict else "warning")
    if strict and result.findings:
        raise click.exceptions.Exit(1)


def _print(workspace: Workspace, result: Audit, *, annotate: bool, level: str) -> None:
    for found in result.findings:
        say(f"{plain_line(found.path)}:{found.line}  {found.kind}\n  {plain_line(found.message)}\n")
    for found in result.findings if annotate else []:
        say(annotation(level, found.message, found.path, found.line))
    for sentence in result.unchecked:
        say(f"{sentence}\n")
    if result.files_read or result.findings:
        say(f"Read {count(result.files_read, 'file')}: {count(len(result.findings), 'finding')}.")
        if due_updates(workspace, load_settings(workspace), result.findings):
            say("`thrice review` offers the fixes that the evidence gives, as diffs.")
    elif not result.unchecked:
        say("There is nothing to audit: no AGENTS.md, CLAUDE.md, rules, commands or skills.")
