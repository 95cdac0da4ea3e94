"""A scratch repository with a small made-up history, for trying the real pipeline."""

import json
from datetime import timedelta
from pathlib import Path

from thrice.errors import UserError
from thrice.times import stamp
from thrice.workspace import clock
from thrice.workspace.files import write_atomic
from thrice.workspace.git import Git

_Call = tuple[str, str, str]  # command, description, output; an output that starts with "Exit code" failed
_TASKS = (
    ("add a discount code field", "src/shop/cart.py"),
    ("round prices to whole cents", "src/shop/prices.py"),
    ("show the stock level on the product page", "src/shop/products.py"),
    ("retry failed payments once", "src/shop/payments.py"),
    ("sort orders by date", "src/shop/orders.py"),
)
_ASKS = (
    "deploy to staging",
    "looks good, deploy to staging",
    "",
    "please deploy to staging",
    "deploy to staging now",
)


def create_demo(folder: Path) -> tuple[Path, Path]:
    """Returns the repository, and the folder that holds its history."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not an empty folder.", hint="Name a new one, or leave the name out.")
    root = folder.resolve()
    write_atomic(root / "README.md", "# Shop\n\nA made-up project, for trying thrice.\n")
    git = Git(root)
    git.run("init", "--quiet")
    for key, value in (
        ("user.name", "Demo"),
        ("user.email", "demo@example.invalid"),
        ("commit.gpgsign", "false"),
    ):
        git.run("config", key, value)
    git.run("add", "README.md")
    git.run("commit", "--quiet", "--no-verify", "--message", "Start the shop")
    history = root / ".git" / "demo-history"
    for number in range(len(_TASKS)):
        write_atomic(history / f"session-{number}.jsonl", _transcript(root, number))
    return root, history


def _transcript(root: Path, number: int) -> str:
    task, file = _TASKS[number]
    messages: list[tuple[str, object]] = [("user", task)]

    def call(tool: str, arguments: dict[str, str], output: str = "") -> None:
        name = f"demo-{number}-{len(messages)}"
        result = {"type": "tool_result", "tool_use_id": name, "content": output}
        messages.append(("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": arguments}]))
        messages.append(("user", [result | {"is_error": output.startswith("Exit code")}]))

    call("Edit", {"file_path": str(root / file)})
    for command, description, output in _checks(number, task, file):
        call("Bash", {"command": command, "description": description}, output)
    if _ASKS[number]:
        messages.append(("user", _ASKS[number]))
        for command, description, output in _deployment(number):
            call("Bash", {"command": command, "description": description}, output)
    start = clock.now() - timedelta(days=4 * (len(_TASKS) - number) - 3)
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


def _checks(number: int, task: str, file: str) -> list[_Call]:
    stumble = [("pytest -q", "Run the tests", "Exit code 127\nbash: pytest: command not found")]
    return [
        ("git status", "Look at the changes", f"modified: {file}"),
        ("make lint 2>&1 | tail -5", "Run the linter", "All checks passed!"),
        *stumble * (number in (1, 3)),
        ("uv run pytest -q", "Run the tests", f"{40 + number} passed"),
        (f'git add {file} && git commit -m "{task.capitalize()}"', "Commit", ""),
    ]


def _deployment(number: int) -> list[_Call]:
    image = f"shop:1.{number + 2}.0"
    return [
        ("./scripts/build-image.sh 2>&1 | tail -1", "Build the image", f"Built {image}"),
        ("make migrate ENV=staging", "Migrate the staging database", "Up to date."),
        (f"shipctl deploy --env staging --image {image}", "Deploy the image", "Rolled out."),
        ("curl -fsS https://staging.shop.example/health", "Check that staging is healthy", "ok"),
    ]
