"""A scratch home and repository in which benchmarks run the real command."""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any

THRICE = str(Path(sys.executable).with_name("thrice"))


class Scratch:
    def __init__(self, folder: Path) -> None:
        self.home, self.repository = folder / "home", folder / "repository"
        self.environment = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        if self.repository.exists():
            return
        self.home.mkdir(parents=True)
        self.repository.mkdir()
        (self.home / ".gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.invalid\n")
        self.run("git", "init", "-q")
        self.run("git", "commit", "-q", "--allow-empty", "-m", "Start")

    def attempt(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.repository, env=self.environment, capture_output=True, text=True
        )

    def run(self, *command: str | Path) -> str:
        done = self.attempt(*command)
        if done.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return done.stdout

    def thrice(self, *arguments: str | Path) -> Any:
        return json.loads(self.run(THRICE, *arguments, "--json"))

    def scan(self, history: Path, top: int) -> Any:
        return self.thrice("scan", "--from", history, "--all-projects", "--since", "all", "--top", str(top))


def histories_in(folder: Path, scratch: Path) -> dict[str, Path]:
    """Each history in a folder, by name. One may be a folder, or a .tar.xz that holds one."""
    found = {path.name: path.resolve() for path in folder.iterdir() if path.is_dir()}
    for archive in folder.glob("*.tar.xz"):
        name = archive.name.removesuffix(".tar.xz")
        if name not in found:
            with tarfile.open(archive) as opened:
                opened.extractall(scratch / name, filter="data")
            found[name] = scratch / name
    if not found:
        sys.exit(f"{folder} holds no history.")
    return dict(sorted(found.items()))
