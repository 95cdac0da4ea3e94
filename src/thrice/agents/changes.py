"""Works out every change before making any, so that one broken settings file stops them all."""

import re
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import msgspec

from thrice.agents.additions import Added, Wanted, revise
from thrice.agents.site import RECEIPT, Receipt, Site
from thrice.errors import UserError
from thrice.gitdir import STATE_FOLDER
from thrice.workspace.files import write_atomic
from thrice.workspace.hiding import hide_from_git, show_to_git
from thrice.workspace.paths import Workspace


class Change(NamedTuple):
    key: str
    action: str  # create, update or remove
    text: str | None


class Plan(NamedTuple):
    changes: list[Change]
    files: dict[str, Added]  # what will be ours afterwards
    notes: list[str]


def plan_changes(site: Site, wanted: Iterable[Wanted], *, and_remove_the_rest: bool = True) -> Plan:
    goals = {site.key(goal.path): goal for goal in wanted}
    rest = {key: Wanted(site.path(key)) for key in site.receipt.files if and_remove_the_rest}
    plan = Plan([], {}, [])
    for key, goal in (rest | goals).items():
        if site.workspace and (fault := site.fault_in_the_way(goal.path)):
            plan.notes.append(f"{site.workspace.display(goal.path)} was not written, as {fault}.")
            continue
        added = deepcopy(site.receipt.files.get(key, Added()))
        notes: list[str] = []
        try:
            before = goal.path.read_bytes().decode() if goal.path.exists() else None
            after = revise(before, goal, added, notes)
        except ValueError as error:
            raise UserError(
                f"{key} cannot be read as settings: {error}. Nothing was changed.",
                hint="Correct that file, then run this again.",
            ) from None
        if after != before:
            action = "create" if before is None else "remove" if after is None else "update"
            plan.changes.append(Change(key, action, after))
        if not added.is_empty:
            added.hidden = site.must_hide(goal.path)
            plan.files[key] = added
        plan.notes.extend(f"{key} {note}." for note in notes)
    return plan


def apply_changes(site: Site, plan: Plan, agents: list[str], with_mcp: list[str]) -> None:
    old = site.receipt
    parents = {parent for change in plan.changes for parent in site.path(change.key).parents}
    folders = sorted({*old.folders, *(site.key(parent) for parent in parents if not parent.exists())})
    # The receipt and the exclusions go first, so that after a crash nothing of ours is unaccounted for.
    interim = Receipt(agents=agents, with_mcp=with_mcp, files=old.files | plan.files, folders=folders)
    _save(site, interim)
    if site.workspace and (patterns := _patterns(plan.files)):
        hide_from_git(site.workspace, patterns)
    for change in plan.changes:
        if change.text is None:
            site.path(change.key).unlink()
        else:
            write_atomic(site.path(change.key), change.text)
    for folder in reversed(folders):
        with suppress(OSError):  # it is not empty
            site.path(folder).rmdir()
    folders = [folder for folder in folders if site.path(folder).exists()]
    _save(site, msgspec.structs.replace(interim, files=plan.files, folders=folders))
    if site.workspace:
        _unhide(site.workspace, _patterns(old.files))


def _save(site: Site, receipt: Receipt) -> None:
    if receipt.files or receipt.agents:
        write_atomic(site.receipt_file, msgspec.json.format(msgspec.json.encode(receipt)) + b"\n")
    else:
        site.receipt_file.unlink(missing_ok=True)


def _patterns(files: dict[str, Added]) -> list[str]:
    return ["/" + re.sub(r"([*?\[\\])", r"\\\1", key) for key, added in files.items() if added.hidden]


def _unhide(workspace: Workspace, patterns: list[str]) -> None:
    """All worktrees share info/exclude, so a line goes only when none of them needs it."""
    common = workspace.common_dir
    unneeded = set(patterns)
    for git_dir in (common, *common.glob("worktrees/*")):
        with suppress(OSError, ValueError):
            receipt = msgspec.json.decode(Path(git_dir, STATE_FOLDER, RECEIPT).read_bytes(), type=Receipt)
            unneeded -= set(_patterns(receipt.files))
    show_to_git(workspace, unneeded)
