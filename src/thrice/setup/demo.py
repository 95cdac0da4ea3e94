"""A scratch repository with a small made-up history, for trying the real pipeline."""

import json
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from thrice.errors import UserError
from thrice.times import stamp
from thrice.workspace import clock
from thrice.workspace.files import write_atomic
from thrice.workspace.git import Git
from thrice.workspace.paths import SETTINGS

_Call = tuple[str, str, str]  # command, description, output; an output that starts with "Exit code" failed


class _Day(NamedTuple):
    task: str
    module: str
    request: str = ""
    stumbles: bool = False
    loads_the_skill: bool = False


# A routine, the deployment, and a trap, the missing `pytest`: what thrice finds with no model.
_DAYS = (
    _Day("add a discount code field", "cart", "deploy to staging"),
    _Day("round prices to whole cents", "prices", "looks good, deploy to staging", stumbles=True),
    _Day("show the stock level", "products"),
    _Day("retry failed payments once", "payments", "please deploy to staging", stumbles=True),
    _Day("sort orders by date", "orders", "deploy to staging now"),
    _Day("let customers leave a note", "notes", "deploy to staging", stumbles=True),
    _Day("hide sold-out sizes", "sizes"),
)
SKILL = "deploy-to-staging"
FORTNIGHT = timedelta(days=14)  # between the review and the verdict
_LATER_SESSIONS = 18


def create_demo(folder: Path) -> tuple[Path, Path]:
    """Returns the repository, and the folder that holds its history up to now."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not an empty folder.", hint="Name a new one, or leave the name out.")
    root = folder.resolve()
    write_atomic(root / "README.md", "# Shop\n\nA made-up project, for trying thrice.\n")
    write_atomic(root / "AGENTS.md", "# Shop\n\n- Prices are whole cents.\n")
    write_atomic(root / "scripts/build-image.sh", "# Made up.\n")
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
    for number, day in enumerate(_DAYS):
        start = clock.now() - timedelta(days=2 * (len(_DAYS) - number) - 1)
        write_atomic(history / f"session-{number}.jsonl", _transcript(root, number, day, start))
    return root, history


def add_later_sessions(root: Path, history: Path, *, has_rule: bool, has_skill: bool) -> int:
    """A fortnight's more work, up to now, by an agent that follows what was approved. Returns how many."""
    days = islice(cycle(_DAYS), _LATER_SESSIONS)
    for place, earlier in enumerate(days):
        number = len(_DAYS) + place
        day = earlier._replace(
            request=earlier.request * has_skill,
            stumbles=earlier.stumbles and not has_rule,
            loads_the_skill=has_skill,
        )
        start = clock.now() - FORTNIGHT * (_LATER_SESSIONS - place) / (_LATER_SESSIONS + 1)
        write_atomic(history / f"session-{number}.jsonl", _transcript(root, number, day, start))
    return _LATER_SESSIONS


def _transcript(root: Path, number: int, day: _Day, start: datetime) -> str:
    messages: list[tuple[str, object]] = [("user", day.task)]

    def call(tool: str, arguments: dict[str, str], output: str = "") -> None:
        name = f"demo-{number}-{len(messages)}"
        result = {"type": "tool_result", "tool_use_id": name, "content": output}
        messages.append(("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": arguments}]))
        messages.append(("user", [result | {"is_error": output.startswith("Exit code")}]))

    def run(calls: list[_Call]) -> None:
        for command, description, output in calls:
            call("Bash", {"command": command, "description": description}, output)

    call("Edit", {"file_path": str(root / f"src/shop/{day.module}.py")})
    run(_checks(number, day))
    if day.request:
        messages.append(("user", day.request))
        if day.loads_the_skill:
            call("Skill", {"skill": SKILL})
        run(_deployment(number))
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
