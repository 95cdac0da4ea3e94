import sys
from typing import Any

import click
import msgspec

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.errors import UserError
from thrice.model.candidates import APPROVED, COVERED, DRAFTED, REJECTED, RULE
from thrice.model.events import TRAP
from thrice.scan.record import record_event
from thrice.workspace.git import writable_notes
from thrice.workspace.jsonlines import MAX_LINE_BYTES, parse_json


@click.command()
@click.option("--event", help="What happened: the verb.")
@click.option("--target", help="What it happened to: the subject.")
@click.option("--payload", metavar="JSON", help="Details, as a JSON object.")
@click.option("--agent", help="Who did it.  [default: user]")
@click.option("--ts", metavar="TIME", help="When.  [default: now]")
@json_option
def record(payload: str | None, as_json: bool, **flags: str | None) -> None:
    """Append one event to the log, from flags or from a JSON object on standard input."""
    workspace = current_workspace()
    fields: dict[str, Any] = {key: value for key, value in flags.items() if value is not None}
    if (
        "event" not in fields
        and not sys.stdin.isatty()
        and (piped := sys.stdin.buffer.read(MAX_LINE_BYTES)).strip()
    ):
        fields = _object(piped, "Standard input") | fields
    if payload is not None:
        fields["payload"] = _object(payload.encode(errors="replace"), "--payload")
    event = record_event(workspace, fields)
    if as_json:
        print_json(msgspec.to_builtins(event))
    else:
        say(f"Recorded {event.event} as {event.id}.")


@click.command()
@click.argument("failure")
@click.option("--fix", default="", help="What fixed it.")
@click.option("--class", "kind", metavar="NAME", help="Failures with one name are the same, however worded.")
@json_option
def trap(failure: str, fix: str, kind: str | None, as_json: bool) -> None:
    """Log a FAILURE and what fixed it. The first is noted; a second like it makes a rule to review."""
    from thrice.scan.run import scan

    if not failure.strip():
        raise click.UsageError("Say what failed.")
    workspace = current_workspace()
    payload = {key: value for key, value in (("failure", failure), ("fix", fix), ("class", kind)) if value}
    event = record_event(workspace, {"event": TRAP, "payload": payload})
    report = scan(workspace)
    rules = [c for c in report.candidates if c.kind == RULE and any(m.id == event.id for m in c.members)]
    if as_json:
        print_json(
            {
                "id": event.id,
                "strikes": len(rules[0].runs) if rules else 1,
                "cluster_id": rules[0].cluster_id if rules else None,
            }
        )
    elif report.is_off:
        say("Logged. Pattern detection is off, so it makes no note or rule.")
    elif not rules:
        say(f"Seen once: noted in {workspace.display(workspace.private(writable_notes(workspace)))}.")
    elif rules[0].state == REJECTED:
        say(f"Logged. You rejected this rule; `thrice reopen {rules[0].cluster_id}` brings it back.")
    elif rules[0].state in (APPROVED, COVERED):
        say(f"Logged. Agents are already told: see {rules[0].covered_by or rules[0].suggested_skill_name}.")
    elif rules[0].state == DRAFTED:
        say("Logged. Its rule is already drafted. Next: `thrice review`.")
    else:
        say(
            f"Seen {len(rules[0].runs)} times: that makes a rule. Next: `thrice draft {rules[0].cluster_id}`."
        )


def _object(data: bytes, name: str) -> dict[str, Any]:
    try:
        value = parse_json(data)
        if not isinstance(value, dict):
            raise ValueError("it is not a JSON object")
    except ValueError as error:
        raise UserError(
            f"{name} cannot be read: {error}.", hint='Give one object, such as {"action": "lint"}.'
        ) from None
    return value
