"""`thrice memory`. Commands that write import what they need themselves, so that searching starts fast."""

from pathlib import Path

import click

from thrice.cli.common import at_terminal, json_option, optional_workspace, print_json, say, warn
from thrice.lessons.damage import WARNINGS
from thrice.lessons.entries import KINDS, Entry, id_of, is_shared, kind_named, projects_of
from thrice.lessons.learning_store import LearningStore, export_text
from thrice.lessons.search import search_learnings
from thrice.privacy.redact import Redactor
from thrice.text import count, one_line
from thrice.times import local_day
from thrice.workspace.files import write_atomic


class _Kind(click.Choice[str]):
    """Takes `mistake` for `mistakes`, in any letter case."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(kind_named(value) or value.lower(), param, ctx)


_limit_option = click.option(
    "--limit", type=click.IntRange(min=1), default=20, show_default=True, metavar="N", help="Show N at most."
)
_format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    help="`json` is the same as --json.",
)
_lessons_argument = click.argument("references", metavar="[LESSON]...", nargs=-1)
_project_option = click.option("--project", default="", metavar="NAME", help="Every lesson of that project.")


@click.group()
def memory() -> None:
    """Learnings from all your projects. A TYPE is patterns, mistakes or successes."""
    WARNINGS.repeats = True


@memory.command("list")
@json_option
def list_learnings(as_json: bool) -> None:
    """Count each type, and show its latest entries."""
    from thrice.lessons.learning import loki_hint

    store = LearningStore()
    active = store.active()
    if as_json:
        print_json(
            {kind: len(entries) for kind, entries in active.items()} | {"location": str(store.directory)}
        )
        return
    for kind, entries in active.items():
        say(f"{kind.capitalize()}: {len(entries):,}")
        for entry in Redactor().value(_newest(entries, 3)):
            say(f"  {_line(entry)}")
    say(f"\nStored in {store.directory}. See more with `thrice memory show TYPE`.")
    if hint := loki_hint():
        say(hint)


@memory.command()
@click.argument("kind", metavar="TYPE", type=_Kind(KINDS))
@_limit_option
@_format_option
@json_option
def show(kind: str, limit: int, form: str, as_json: bool) -> None:
    """Show the learnings of one type, newest first."""
    stored = LearningStore().files(kind).active
    entries = Redactor().value(_newest(stored, limit))
    if as_json or form == "json":
        print_json({"type": kind, "entries": entries, "total": len(stored)})
    else:
        _say_lines(list(map(_line, entries)), len(stored), f"No {kind} yet.")


@memory.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@_limit_option
@_format_option
@json_option
def search(words: tuple[str, ...], limit: int, form: str, as_json: bool) -> None:
    """Find learnings that hold every word, in any form, archived ones too."""
    query = " ".join(words)
    hits = search_learnings(LearningStore(), query)
    results = [entry | {"type": kind} for kind, entry in hits[:limit]]
    report = Redactor().value({"query": query, "results": results, "count": len(results), "total": len(hits)})
    if as_json or form == "json":
        print_json(report)
    else:
        lines = [f"{entry['type']:9}  {_line(entry)}" for entry in report["results"]]
        _say_lines(lines, len(hits), "No learning matches.")


@memory.command()
@json_option
def stats(as_json: bool) -> None:
    """Count learnings by type and by project."""
    by_type, by_project, archived = LearningStore().counts()
    totals = {"total": sum(by_type.values()), "archived": archived}
    if as_json:
        print_json({"by_type": by_type, "by_project": by_project} | totals)
        return
    say_counts("By type", by_type | totals)
    say_counts("By project", by_project)


@memory.command()
@click.argument("kind", metavar="TYPE", type=_Kind(KINDS))
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--project", default="", metavar="NAME", help="Default: this repository.")
@click.option("--category", default="", metavar="NAME", help="Default: chosen from the text.")
@json_option
def add(kind: str, words: tuple[str, ...], project: str, category: str, as_json: bool) -> None:
    """Store a learning, for the agents of any project that it fits."""
    from thrice.lessons.learning import add_learning

    added = add_learning(kind, " ".join(words), project, category, optional_workspace())
    if as_json:
        print_json({"type": kind, "added": added})
    else:
        say(f"Added to {kind}." if added else f"Already in {kind}.")


@memory.command()
@_lessons_argument
@_project_option
@json_option
def share(references: tuple[str, ...], project: str, as_json: bool) -> None:
    """Let agents in any project hear these learnings or solutions. With none, list the unshared ones.

    A LESSON is an id, or words in quotes that only one lesson holds.
    """
    _change_sharing(references, project, as_json, shared=True)


@memory.command()
@_lessons_argument
@_project_option
@json_option
def unshare(references: tuple[str, ...], project: str, as_json: bool) -> None:
    """Keep these learnings or solutions in their own project. With none, list the shared ones."""
    _change_sharing(references, project, as_json, shared=False)


@memory.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@json_option
def export(file: Path, as_json: bool) -> None:
    """Write every learning, archived ones too, to FILE as JSON. `-` is standard output."""
    store = LearningStore()
    learnings = {kind: Redactor().value(store.files(kind).everything) for kind in KINDS}
    if str(file) == "-":
        print_json(learnings)
        return
    write_atomic(file, export_text(learnings))
    total = sum(map(len, learnings.values()))
    if as_json:
        print_json({"exported": total, "path": str(file)})
    else:
        say(f"Exported {count(total, 'learning')} to {file}.")


@memory.command("import")
@click.argument("source", metavar="FILE", type=click.Path(path_type=Path))
@json_option
def import_(source: Path, as_json: bool) -> None:
    """Merge in an export, a TYPE.jsonl file, or a ~/.loki folder with its solutions."""
    from thrice.lessons.learning import import_lessons

    imported = import_lessons(source.expanduser(), optional_workspace())
    if as_json:
        print_json(imported._asdict())
        return
    for reason in imported.skipped:
        warn(f"Skipped: {reason}")
    added = f"{count(imported.learnings, 'learning')} and {count(imported.solutions, 'solution')}"
    say(f"Imported {added}; {imported.already_stored:,} already stored.")
    if imported.learnings or imported.solutions:
        say("What was unshared in an export stays so. `thrice memory share` lists it.")


@memory.command()
@click.argument("kind", metavar="TYPE|all", type=_Kind([*KINDS, "all"]))
@click.option("--yes", "-y", is_flag=True, help="Do not ask, even at a terminal.")
@json_option
def clear(kind: str, yes: bool, as_json: bool) -> None:
    """Back up and remove learnings. Scans do not bring them back; importing the backup does."""
    if at_terminal() and not yes:
        click.confirm(f"Back up and clear {'all learnings' if kind == 'all' else kind}?", abort=True)
    store = LearningStore()
    results = {name: store.clear(name) for name in (KINDS if kind == "all" else [kind])}
    if as_json:
        backups = [str(result.backup) for result in results.values() if result.backup]
        print_json(
            {"cleared": {name: result.removed for name, result in results.items()}, "backups": backups}
        )
        return
    for name, (removed, backup) in results.items():
        say(
            f"Cleared {removed:,} from {name}. To undo: thrice memory import {backup}"
            if backup
            else f"No {name}."
        )


@memory.command()
@json_option
def dedupe(as_json: bool) -> None:
    """Merge learnings that say the same, keeping each project that saw them."""
    store = LearningStore()
    removed = {kind: store.dedupe(kind) for kind in KINDS}
    if as_json:
        print_json({"removed": removed})
    else:
        say(f"Merged {count(sum(removed.values()), 'duplicate')}.")


def say_counts(title: str, counts: dict[str, int]) -> None:
    if counts:
        say(f"{title}:")
        width = max(map(len, counts))
        for name, number in counts.items():
            say(f"  {name:{width}}  {number:>6,}")


def _change_sharing(references: tuple[str, ...], project: str, as_json: bool, *, shared: bool) -> None:
    from thrice.lessons.offers import find_lessons, set_shared, shareable_lessons

    if references or project:
        lessons = [one._replace(is_shared=shared) for one in find_lessons(references, project)]
        set_shared(lessons, shared)
        ending = f"{'Shared' if shared else 'Unshared'} {count(len(lessons), 'lesson')}."
    else:
        lessons = [one for one in shareable_lessons() if one.is_shared != shared]
        command = "share" if shared else "unshare"
        ending = f"Next: `thrice memory {command} ID`." if lessons else f"There is nothing to {command}."
    reports = Redactor().value([one.as_json() for one in lessons])
    if as_json:
        print_json({"lessons": reports})
        return
    for one in reports:
        say(f"{one['id']} [{one_line(', '.join(one['projects']))}] " + one["text"].replace("\n", "\n    "))
    say(ending)


def _newest(entries: list[Entry], limit: int) -> list[Entry]:
    return sorted(entries, key=lambda entry: str(entry.get("timestamp", "")))[::-1][:limit]


def _line(entry: Entry) -> str:
    day = local_day(str(entry.get("timestamp") or ""))
    line = one_line(f"{day} [{', '.join(projects_of(entry))}] {entry['description']}", 2500)
    return f"{line} ({id_of(entry)}{', shared' * is_shared(entry)})"


def _say_lines(lines: list[str], total: int, when_empty: str) -> None:
    say("\n".join(lines) or when_empty)
    if total > len(lines):
        say(f"Showing {len(lines):,} of {total:,}. Raise --limit for more.")
