"""The review screen. The evidence comes last, so that it is beside the prompt however long the draft is."""

import math

from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from thrice.cli.list import draft_facts
from thrice.cli.ui.source_view import command_text, diff_view, hanging, markdown_view, plain_view
from thrice.model.candidates import Example
from thrice.review.decisions.updates import update_diff
from thrice.review.queue.drafts import RULE, Draft, side_files
from thrice.review.queue.dropping import Drop
from thrice.review.queue.evidence import Evidence, StepCount
from thrice.review.queue.real_run import RealRun
from thrice.review.record.cited_events import quotes_of
from thrice.review.rules.placement import placement_for
from thrice.review.rules.rule_bullets import rules_diff
from thrice.text import count, join_words, one_line, printable
from thrice.times import age, local_day, seconds
from thrice.upkeep.watches.trial import Trial, trial_of
from thrice.workspace import clock
from thrice.workspace.files import read_text
from thrice.workspace.paths import Workspace

_WIDEST = 110  # longer lines are hard to read
_LEVELS = "▁▂▃▄▅▆▇█"
_BAR = 10
_LABELS = 12

Rows = list[tuple[str, RenderableType]]


def show_draft(workspace: Workspace, draft: Draft, evidence: Evidence) -> None:
    show_files(workspace, draft, update_diff(workspace, draft))
    if draft.kind == RULE:
        show_rules(workspace, [draft])
    show_evidence(draft, evidence, trial_of(workspace, draft.skill))


def show_rules(workspace: Workspace, drafts: list[Draft], form: str = "") -> None:
    place = placement_for(workspace, form)
    _panel(f"Changes to {place.file}", diff_view(rules_diff(workspace, [one.skill for one in drafts], place)))
    if place.first and place.first.link_to:
        _console().print(Group(*_warnings([f"It also adds {place.first.changes[0]}."])))


def quotes_text(workspace: Workspace, draft: Draft) -> str:
    lines = [f"{quote.ts} {one_line(quote.text, 300)}" for quote in quotes_of(workspace, draft.skill)]
    return "\n".join(["==> The cited events, which stay on this machine <==", *lines]) if lines else ""


def show_files(workspace: Workspace, draft: Draft, diff: list[str]) -> None:
    skill = draft.skill
    if diff:
        _panel(f"Changes to {diff[0].removeprefix('--- ')}", diff_view(diff))
    else:
        _panel(workspace.display(skill.file), markdown_view(read_text(skill.file)))
    for path in side_files(skill):
        view = markdown_view if path.suffix == ".md" else plain_view
        _panel(workspace.display(path), view(read_text(path)))


def show_evidence(draft: Draft, evidence: Evidence, trial: Trial | None) -> None:
    width = _console().width - _LABELS - 4
    rows: Rows = [("Why", Text(one_line(evidence.why, 400)))]
    if evidence.times:
        unit = "time" if draft.kind == RULE and evidence.unit == "run" else evidence.unit
        rows.append(("When", _timeline(evidence.times, unit, width)))
    if evidence.examples:
        rows.append(("Seen", Group(*map(_dated, evidence.examples))))
    if trial:
        rows.append(("Follow-up", Group(Text(one_line(trial.summary, 700)), *map(_dated, trial.hits))))
    if evidence.steps:
        rows.append(("Steps", _step_counts(evidence.steps, len(evidence.times), width)))
    projects = evidence.projects
    named = projects if len(projects) <= 3 else [*projects[:2], f"{len(projects) - 2} more"]
    rows.append(("Also in", Text(one_line(join_words(named), 400))))
    summary = evidence.provenance + "; approval commits it" * evidence.is_pending
    rows.append(("Provenance", Text(summary if evidence.provenance else "none")))
    body = Group(*_warnings([evidence.outside_window]), *_labelled(rows), *_warnings(evidence.notes))
    _panel(f"Evidence: {', '.join(draft_facts(draft))}", body)


def show_run(run: RealRun) -> None:
    unknown = Text("no prompt is logged" if run.session and not run.plan else "", style="dim")
    rows: Rows = [
        ("Your plan", Text(run.plan)),
        ("You said", Text(f'"{one_line(run.prompt, 600)}"') if run.prompt else unknown),
        ("Date", Text(f"{local_day(run.ts)} ({age(run.ts, clock.now())})" if run.ts else "")),
        ("Session", Text(one_line(run.session))),
        ("Then", Group(*map(command_text, run.lines)) if run.lines else Text()),
    ]
    _panel("One real run", Group(*_labelled(rows)))


def show_drop(drop: Drop) -> None:
    for name, diff in drop.diffs.items():
        _panel(f"Changes to {name}", diff_view(diff))
    _console().print(Group(*_warnings(drop.notes)))


def _dated(example: Example) -> Table:
    return hanging(Text(f"{local_day(example.ts)} ", style="dim"), Text(one_line(example.text, 300)))


def _labelled(rows: Rows) -> list[Table]:
    """Leaves out the rows that have nothing to say."""
    return [hanging(Text(label.ljust(_LABELS), style="bold"), value) for label, value in rows if value]


def _warnings(notes: list[str]) -> list[Table]:
    return [hanging("! ", Text(one_line(note, 400)), "yellow") for note in notes if note]


def _panel(title: str, content: RenderableType) -> None:
    heading = Text(printable(title), style="bold not dim")
    _console().print(Panel(content, title=heading, title_align="left", border_style="dim"))


def _console() -> Console:
    return Console(width=min(Console().width, _WIDEST), highlight=False, markup=False, emoji=False)


def _timeline(times: list[str], unit: str, width: int) -> Group:
    first, last = local_day(times[0]), local_day(times[-1])
    days = len(set(map(local_day, times)))
    words = f"{count(len(times), unit)} on {count(days, 'day')}, the last {age(times[-1], clock.now())}"
    if days == 1:
        return Group(Text(f"{words} ({last})"))
    start, span = seconds(times[0]), seconds(times[-1]) - seconds(times[0])
    # A column is no less than an hour, or a short history would look sparse.
    columns = [0] * max(2, min(width - len(first) - len(last) - 2, 60, math.ceil(span / 3600)))
    for ts in times:
        columns[round((seconds(ts) - start) / span * (len(columns) - 1))] += 1
    tallest = max(*columns, 3)
    line = Text.assemble((f"{first} ", "dim"))
    for runs in columns:
        level = _LEVELS[math.ceil(runs / tallest * len(_LEVELS)) - 1]
        line.append(level if runs else "·", "green" if runs else "dim")
    return Group(line.append(f" {last}", "dim"), Text(words))


def _step_counts(steps: list[StepCount], runs: int, width: int) -> Table:
    grid = Table.grid(padding=(0, 1))
    for justify in ("right", "left", "left", "right"):
        grid.add_column(justify=justify, no_wrap=True)
    for step in steps:
        seen = min(step.seen, runs)
        filled = max(1, round(seen / runs * _BAR))
        bar = Text.assemble(("■" * filled, "green"), ("·" * (_BAR - filled), "dim"))
        label = Text(one_line(step.label, max(width - _BAR - 16, 10)))
        label.stylize("" if step.number else "dim strike")
        grid.add_row(
            Text(f"{step.number}." if step.number else "x", style="dim"), label, bar, f"{seen}/{runs}"
        )
    return grid
