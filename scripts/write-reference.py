#!/usr/bin/env python3
"""Writes docs/commands.md from the commands' own help. A test fails when the two differ."""

from collections.abc import Iterator
from pathlib import Path

import click

from thrice.cli.main import SECTIONS, cli

PAGE = Path(__file__).resolve().parent.parent / "docs" / "commands.md"
INTRODUCTION = """# Commands

Generated from `--help` by `scripts/write-reference.py`.

`thrice -C DIR COMMAND` runs in another repository. `stop` is `done`; `review-skill` is `thrice review`;
`zeref-validate` is `thrice validate`. Exit codes: 0 done, 1 refused or failed, 2 bad usage, 130 interrupted.
"""


def sections(name: str, command: click.Command, parent: click.Context) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=100, max_content_width=100)
    yield f"### {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for inner, subcommand in command.commands.items():
            yield from sections(inner, subcommand, context)


def reference() -> str:
    root = click.Context(cli, info_name="thrice")
    parts = [INTRODUCTION]
    for title, commands in SECTIONS.items():
        parts.append(f"## {title}\n")
        for name in commands:
            command = cli.get_command(root, name)
            assert command is not None
            parts += sections(name, command, root)
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
