import click

from thrice.cli.common import at_terminal, json_option, optional_workspace, print_json, say
from thrice.errors import UserError
from thrice.identity import preferences
from thrice.identity.agent_text import render_identity
from thrice.identity.confidence import DEFAULT_THRESHOLD, FLOOR, SCORINGS, STALE_DAYS, level
from thrice.identity.profiles import current_profile
from thrice.identity.records import Memory
from thrice.identity.weighing import LEAST_MEMORIES, Identity, WeighedPattern
from thrice.text import count, one_line
from thrice.times import age, local_day
from thrice.workspace.clock import now

_HOW_TO_ADD = (
    'Add some with `thrice remember "I prefer …"`, `thrice remember --import FILE` or `thrice scan`.'
)
_scoring_option = click.option(
    "--scoring", type=click.Choice(SCORINGS, case_sensitive=False), help="The formula for confidence."
)
_limit_option = click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    default=20,
    show_default=True,
    help="Memories to show; 0 is all.",
)


@click.group()
def identity() -> None:
    """What thrice has learned about how you code."""


@identity.command()
@_scoring_option
@json_option
def update(scoring: str | None, as_json: bool) -> None:
    """Read every memory again. A formula given with --scoring becomes this profile's default."""
    found = preferences.update_identity(_profile(), scoring)
    if as_json:
        print_json(_report(found, found.findings))
    else:
        say(f"Found {count(len(found.findings), 'pattern')} in {_memories(found.memories)}.")


@identity.command()
@click.argument("threshold", default=str(DEFAULT_THRESHOLD))
@_scoring_option
@json_option
def context(threshold: str, scoring: str | None, as_json: bool) -> None:
    """Print the identity for an agent. THRESHOLD is the least confidence: 0.5 (the default), 50 or 50%."""
    lowest = _fraction(threshold)
    found = preferences.read_identity(_profile(), scoring)
    findings = found.confident(lowest)
    text = render_identity(findings, found.memories) if findings else ""
    if as_json:
        print_json(_report(found, findings) | {"threshold": lowest, "text": text})
    elif not found.is_established:
        say(f"No identity yet: it takes {LEAST_MEMORIES} memories, and you have {found.memories}.")
        say(_HOW_TO_ADD)
    elif text:
        say(text)
    else:
        say(f"No pattern reaches {max(lowest, FLOOR):.0%}. Confidence halves after {STALE_DAYS} days unseen.")
        say("`thrice identity list` shows weaker patterns, and when each was last seen.")


@identity.command("list")
@click.option("--all", "everything", is_flag=True, help="Include patterns under 30%.")
@_scoring_option
@json_option
def list_patterns(everything: bool, scoring: str | None, as_json: bool) -> None:
    """List patterns, with their mentions and when each was last seen."""
    found = preferences.read_identity(_profile(), scoring)
    everything = everything or not found.is_established
    shown = [finding for finding in found.findings if everything or finding.confidence >= FLOOR]
    if as_json:
        print_json(_report(found, shown))
        return
    say(f"Profile {found.profile}: {count(len(shown), 'pattern')} from {_memories(found.memories)}.")
    width = max((len(_title(finding)) for finding in shown), default=0)
    for finding in shown:
        say(f"  {finding.pattern.category:13} {_title(finding):{width}}  {_standing(finding)}")
    if hidden := len(found.findings) - len(shown):
        say(f"{hidden:,} more under {FLOOR:.0%}: add --all.")
    elif not shown:
        say(_HOW_TO_ADD)


@identity.command()
@click.argument("pattern", nargs=-1, required=True)
@_limit_option
@_scoring_option
@json_option
def why(pattern: tuple[str, ...], limit: int, scoring: str | None, as_json: bool) -> None:
    """Show the evidence for a pattern, and against it, newest first."""
    explained = preferences.explain(_profile(), " ".join(pattern), scoring)
    cut = [(finding, memories[: limit or None]) for finding, memories in explained]
    if as_json:
        rows = [one.as_json() | {"memories": [memory.as_json() for memory in shown]} for one, shown in cut]
        print_json({"patterns": rows})
        return
    for finding, memories in cut:
        say(f"{_title(finding)}: {_standing(finding).strip()}")
        say(f"Evidence {finding.pattern.evidence:g}, in {count(finding.pattern.weeks, 'week')}:")
        for memory in memories:
            say(f"  {_line(memory)}")
        if more := finding.pattern.frequency - len(memories):
            say(f"  and {more:,} more: add --limit 0.")


@identity.command()
@click.option("--all", "scanned", is_flag=True, help="Include the evidence that scans added.")
@_limit_option
@json_option
def memories(scanned: bool, limit: int, as_json: bool) -> None:
    """List memories, newest first."""
    stored = preferences.list_memories(_profile(), limit and limit + 1, scanned=scanned)
    found = stored[: limit or None]
    if as_json:
        print_json({"memories": [memory.as_json() for memory in found]})
    else:
        say("\n".join(map(_line, found)) or f"No memories. {_HOW_TO_ADD}")
        if stored != found:
            say("There are more: add --limit 0.")


@identity.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, type=click.IntRange(1, 2**62))
@click.option("--pattern", metavar="NAME", help="Forget every memory that `why NAME` shows.")
@json_option
def forget(ids: tuple[int, ...], pattern: str | None, as_json: bool) -> None:
    """Forget memories, after a backup. No scan or import brings them back."""
    if not ids and not pattern:
        raise click.UsageError("Give the ids to forget, or --pattern NAME.")
    profile = _profile()
    explained = preferences.explain(profile, pattern) if pattern else []
    chosen = sorted({*ids, *(memory.id for _, found in explained for memory in found if memory.id)})
    backup = preferences.forget(profile, chosen)
    if as_json:
        print_json({"forgotten": chosen, "backup": str(backup)})
    else:
        say(f"Forgot {_memories(len(chosen))}. Backup: {backup}")


@identity.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
def reset(yes: bool, as_json: bool) -> None:
    """Forget all of this profile's memories and patterns, after asking and after a backup."""
    found = preferences.read_identity(_profile())
    what = f"{_memories(found.memories)} in profile {found.profile}"
    if not yes and not at_terminal():
        raise UserError(f"This would forget {what}, and there is no terminal to ask at.", hint="Add --yes.")
    if not yes and not click.confirm(f"Forget {what}?", err=True):
        raise UserError("Nothing was forgotten.", hint="To remove only some, use `thrice identity forget`.")
    backup = preferences.reset(found.profile)
    if as_json:
        print_json({"forgotten": found.memories, "backup": str(backup)})
    else:
        say(f"Forgot {what}. Backup: {backup}")


def _profile() -> str:
    return current_profile(optional_workspace())


def _fraction(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise click.BadParameter("write it as 0.6, 60 or 60%.", param_hint="THRESHOLD")
    return number / 100 if number > 1 or text.endswith("%") else number


def _report(found: Identity, findings: list[WeighedPattern]) -> dict[str, object]:
    patterns = [finding.as_json() for finding in findings]
    return {
        "profile": found.profile,
        "memories": found.memories,
        "scoring": found.scoring,
        "patterns": patterns,
    }


def _memories(number: int) -> str:
    return count(number, "memory", "memories")


def _title(finding: WeighedPattern) -> str:
    return f"avoids {finding.label}" if finding.pattern.is_avoided else finding.label


def _standing(finding: WeighedPattern) -> str:
    mentions, seen = count(finding.pattern.frequency, "mention"), age(finding.pattern.last_seen, now())
    notes = [f"{finding.confidence:4.0%} {level(finding.confidence)}", mentions, f"last seen {seen}"]
    notes += [finding.trend, "overruled by the opposite evidence" if finding.overruled else ""]
    return ", ".join(filter(None, notes))


def _line(memory: Memory) -> str:
    tags = f"  [{', '.join(memory.tags)}]" if memory.tags else ""
    day = local_day(memory.created_at)
    return f"#{memory.id}  {day}  {memory.source:6}  {one_line(memory.content, 120)}{tags}"
