"""A scratch repository with a small made-up history, for trying the real pipeline."""

import json
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from thrice.errors import UserError
from thrice.times import stamp
from thrice.workspace import clock
from thrice.workspace.files import write_atomic
from thrice.workspace.git import Git
from thrice.workspace.paths import SETTINGS

_Call = tuple[str, str, str]  # command, description, output; an output that starts with "Exit code" failed
_SCHEMA, _CHANGELOG = "api/schema.yaml", "CHANGELOG.md"


class _Day(NamedTuple):
    task: str
    files: tuple[str, ...]
    reminder: str = ""
    request: str = ""
    stumbles: bool = False


_DAYS = (
    _Day(
        "add a discount code field",
        ("src/shop/cart.py", _SCHEMA),
        "update the changelog too",
        "deploy to staging",
    ),
    _Day(
        "round prices to whole cents",
        ("src/shop/prices.py",),
        "",
        "looks good, deploy to staging",
        stumbles=True,
    ),
    _Day("show the stock level", ("src/shop/products.py", _SCHEMA), "did you update the changelog?"),
    _Day(
        "retry failed payments once", ("src/shop/payments.py",), "", "please deploy to staging", stumbles=True
    ),
    _Day(
        "sort orders by date", ("src/shop/orders.py",), "please update the changelog", "deploy to staging now"
    ),
    _Day(
        "let customers leave a note", ("src/shop/notes.py", _SCHEMA), "", "deploy to staging", stumbles=True
    ),
    _Day("hide sold-out sizes", ("src/shop/sizes.py",)),
)


def create_demo(folder: Path) -> tuple[Path, Path]:
    """Returns the repository, and the folder that holds its history."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not an empty folder.", hint="Name a new one, or leave the name out.")
    root = folder.resolve()
    write_atomic(root / "README.md", "# Shop\n\nA made-up project, for trying thrice.\n")
    for file in (_SCHEMA, _CHANGELOG, "scripts/build-image.sh"):
        write_atomic(root / file, "# Made up.\n")
    # Later commands in this repository use the person's real store, which must get no made-up lesson.
    write_atomic(root / SETTINGS, "---\nshare_lessons: false\n---\n")
    git = Git(root)
    git.run("init", "--quiet")
    for key, value in (
        ("user.name", "Demo"),
        ("user.email", "demo@example.invalid"),
        ("commit.gpgsign", "false"),
    ):
        git.run("config", key, value)
    git.run("add", ".")
    git.run("commit", "--quiet", "--no-verify", "--message", "Start the shop")
    history = root / ".git" / "demo-history"
    for number in range(len(_DAYS)):
        write_atomic(history / f"session-{number}.jsonl", _transcript(root, number))
    return root, history


def _transcript(root: Path, number: int) -> str:
    day = _DAYS[number]
    messages: list[tuple[str, object]] = [("user", day.task)]

    def call(tool: str, arguments: dict[str, str], output: str = "") -> None:
        name = f"demo-{number}-{len(messages)}"
        result = {"type": "tool_result", "tool_use_id": name, "content": output}
        messages.append(("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": arguments}]))
        messages.append(("user", [result | {"is_error": output.startswith("Exit code")}]))

    def run(calls: list[_Call]) -> None:
        for command, description, output in calls:
            call("Bash", {"command": command, "description": description}, output)

    for file in day.files:
        call("Edit", {"file_path": str(root / file)})
    run(_checks(number, day))
    if day.reminder:
        messages.append(("user", day.reminder))
        call("Edit", {"file_path": str(root / _CHANGELOG)})
    if day.request:
        messages.append(("user", day.request))
        run(_deployment(number))
    start = clock.now() - timedelta(days=4 * (len(_DAYS) - number) - 3)
    return "".join(
        json.dumps(
            {
                "type": role,
                "sessionId": f"demo-{number}",
                "cwd": str(root),
                "timestamp": stamp(start + timedelta(seconds=20 * place)),
                "message": {"role": role, "content": content},
            }
        )
        + "\n"
        for place, (role, content) in enumerate(messages)
    )


def _checks(number: int, day: _Day) -> list[_Call]:
    return [
        *[("make codegen", "Regenerate the API client", "Wrote 3 files.")] * (_SCHEMA in day.files),
        *[("pytest -q", "Run the tests", "Exit code 127\nbash: pytest: command not found")] * day.stumbles,
        ("uv run pytest -q", "Run the tests", f"{40 + number} passed"),
        (f'git add -A && git commit -m "{day.task.capitalize()}"', "Commit", ""),
    ]


def _deployment(number: int) -> list[_Call]:
    image = f"shop:1.{number + 2}.0"
    return [
        ("./scripts/build-image.sh 2>&1 | tail -1", "Build the image", f"Built {image}"),
        ("make migrate ENV=staging", "Migrate the staging database", "Up to date."),
        (f"shipctl deploy --env staging --image {image}", "Deploy to staging", "Rolled out."),
        ("curl -fsS https://staging.shop.example/health", "Check that staging is healthy", "ok"),
    ]
