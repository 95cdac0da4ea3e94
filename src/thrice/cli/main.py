"""The entry point, and the table of commands. A command's module is imported only when it runs."""

import os
import sys
from functools import partial
from importlib import import_module
from typing import NoReturn

import click

from thrice import __version__
from thrice.cli.running import run

# Section -> name -> ("module:function" under thrice.cli, summary)
SECTIONS = {
    "Every day": {
        "review": ("review:review", "Find what repeats in your history, and decide on each draft."),
        "status": ("status:status", "Say what needs you."),
        "usage": ("usage:usage", "Show whether each rule and skill helped."),
        "audit": ("audit:audit", "Check that your instructions and skills are still true."),
        "undo": ("retire:undo", "Take back your latest decision."),
    },
    "To start": {
        "demo": ("demo:demo", "Try it all on a made-up history, with no model."),
        "install": ("install:install", "Add /review-skill, hooks and guards to your agents."),
    },
    "Step by step": {
        "draft": ("draft:draft", "Write drafts, with or without your model."),
        "list": ("list:list_drafts", "List the drafts."),
        "show": ("show:show", "Print a draft."),
        "approve": ("decide:approve", "Make drafts into rules, skills or guards, and commit them."),
        "reject": ("decide:reject", "Turn drafts down, and remember why."),
    },
    "Setting up": {
        "init": ("init:init", "Prepare this repository."),
        "uninstall": ("install:uninstall", "Remove what install added."),
        "doctor": ("doctor:doctor", "Check each agent's history, hooks and links."),
    },
    "History": {
        "scan": ("scan:scan", "Read new history and find what repeats."),
        "candidates": ("scan:candidates", "List what was found, drafted or not."),
        "record": ("record:record", "Log one event from another tool."),
        "trap": ("record:trap", "Log a failure and what fixed it."),
        "done": ("scan:done", "Scan at the end of a session (alias: stop)."),
    },
    "Drafts": {
        "evidence": ("evidence:evidence", "Print the evidence for a draft."),
        "polish": ("polish:polish", "Have your own model rewrite a draft."),
        "edit": ("decide:edit", "Open a draft in git's editor."),
        "defer": ("decide:defer", "Leave drafts for later."),
        "submit": ("decide:submit", "Commit a draft for a teammate to decide."),
        "reopen": ("decide:reopen", "Take back a rejection."),
    },
    "Rules, skills and guards": {
        "deliver": ("deliver:deliver", "Show how each agent gets the rules, or add the line it needs."),
        "validate": ("validate:validate", "Check skills, drafts and provenance."),
        "verify": ("verify:verify", "Check provenance against git and the event log."),
        "log": ("log:log", "Show how each was drafted and decided."),
        "retire": ("retire:retire", "Take one away from agents, and keep its record."),
    },
    "Lessons": {
        "memory": ("memory:memory", "Learnings from all your projects."),
        "compound": ("compound:compound", "Solutions made from verified fixes."),
        "serve": ("serve:serve", "Serve learnings over local HTTP."),
    },
    "Preferences": {
        "remember": ("remember:remember", "Store a preference or a note."),
        "identity": ("identity:identity", "What thrice has learned about how you code."),
        "profile": ("profile:profile", "Keep work and personal preferences apart."),
        "context": ("context:context", "Print rules, lessons and identity for an agent."),
        "mcp": ("mcp:mcp", "Serve context and drafts over MCP on stdio."),
    },
}
_EVERYDAY_SECTIONS = 3  # all that `--help` shows
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
_SHOWS_ALL = "thrice.help-all"
ALIASES = {"stop": "done", "review-skill": "review", "zeref-validate": "validate"}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        entry = COMMANDS.get(ALIASES.get(cmd_name, cmd_name))
        if entry is None:
            return None
        module, _, function = entry[0].partition(":")
        command: click.Command = getattr(import_module(f"thrice.cli.{module}"), function)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        shown = None if ctx.meta.get(_SHOWS_ALL) else _EVERYDAY_SECTIONS
        for title, section in list(SECTIONS.items())[:shown]:
            with formatter.section(title):
                formatter.write_dl([(f"{name:10}", summary) for name, (_, summary) in section.items()])
        if shown:
            formatter.write("\n`thrice --help-all` lists the other commands.\n")


def _show_all_commands(ctx: click.Context, _: click.Parameter, is_asked_for: bool) -> None:
    if is_asked_for and not ctx.resilient_parsing:
        ctx.meta[_SHOWS_ALL] = True
        click.echo(ctx.get_help())
        ctx.exit()


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C", "directory", metavar="DIR", type=click.Path(exists=True, file_okay=False), help="Run in DIR."
)
@click.option(
    "--help-all",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_all_commands,
    help="List every command and exit.",
)
@click.version_option(__version__, message="thrice %(version)s")
def cli(directory: str | None) -> None:
    """thrice finds what repeats in your agents' history, and drafts a rule or a skill for you to approve.

    A rule that agents ignore can become a guard. Start with `thrice review` in a git repository.
    """
    if directory:
        os.chdir(directory)
    from thrice.cli.ui.progress import ProgressLine
    from thrice.workspace.progress import listening

    click.get_current_context().with_resource(listening(ProgressLine()))


def main(arguments: list[str] | None = None) -> NoReturn:
    """Runs a command. Exits 0 when done, 1 when refused or failed, 2 on bad usage, 130 when interrupted."""
    run(partial(_dispatch, sys.argv[1:] if arguments is None else arguments))


def review_skill() -> NoReturn:
    main(["review", *sys.argv[1:]])


def zeref_validate() -> NoReturn:
    main(["validate", *sys.argv[1:]])


def _dispatch(arguments: list[str]) -> int:
    try:
        status = cli.main(list(map(_as_typed, arguments)), prog_name="thrice", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        raise KeyboardInterrupt from None
    return status if isinstance(status, int) else 0


def _as_typed(argument: str) -> str:
    """In an ASCII locale, UTF-8 arrives as escaped bytes. A file name needs them; text does not."""
    if argument.isascii() or os.path.exists(argument):
        return argument
    return argument.encode(errors="surrogateescape" if os.name != "nt" else "replace").decode(
        errors="replace"
    )
