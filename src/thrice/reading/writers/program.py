"""Runs a writer's program without a shell, and keeps what it printed however it ends."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from thrice.errors import UserError
from thrice.workspace.files import read_optional

# The line with which a batch file from npm or pnpm starts the real program, by a path from its own folder.
_SHIM_TARGET = re.compile(r'"%(?:dp0%|~dp0)\\?([^"%]+\.(?:exe|[cm]?js))"\s+%\*')
_SPECIAL_TO_CMD = re.compile(r"[&|<>^%\n]")


class Ending(NamedTuple):
    status: int | None  # None if it ran out of time
    output: str
    errors: str


class Program(NamedTuple):
    name: str  # as shown to the person
    words: list[str]
    seconds: float
    model: str = ""
    profile: str = ""

    @property
    def needs_cmd(self) -> bool:
        """Whether Windows would pass its arguments through cmd.exe, which changes JSON."""
        return _is_batch(_past_shim(self.words[0])[0])

    def run(
        self, arguments: list[str], prompt: str, folder: Path, variables: dict[str, str] | None = None
    ) -> Ending:
        if self.needs_cmd and any(map(_SPECIAL_TO_CMD.search, arguments)):
            raise UserError(
                f"{self.words[0]} is a batch file, which would change the arguments for {self.name}.",
                hint="Put the program's own .exe first on PATH, or install it with npm.",
            )
        # Files and not pipes: a child that outlives the program would hold a pipe open.
        with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
            given.write(prompt.encode(errors="replace"))
            given.seek(0)
            try:
                process = subprocess.Popen(
                    [*_past_shim(self.words[0]), *self.words[1:], *arguments],
                    cwd=folder,
                    # THRICE_WORKER keeps our hook quiet.
                    env=os.environ | {"THRICE_WORKER": "1", "PWD": str(folder)} | (variables or {}),
                    stdin=given,
                    stdout=output,
                    stderr=errors,
                    start_new_session=True,
                )
            except OSError as error:
                raise UserError(
                    f"{self.name} could not be started: {error.strerror}.",
                    hint=f"Check that {self.words[0]} runs, or pass another `--writer`.",
                ) from None
            return Ending(_wait(process, self.seconds), _printed(output), _printed(errors))


def _wait(process: "subprocess.Popen[bytes]", seconds: float) -> int | None:
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.returncode is None:
            _stop(process)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Ends its children too: a client is often a launcher, whose child would go on using the quota."""
    with suppress(OSError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            taskkill = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    process.kill()
    process.wait()


def _printed(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8-sig", errors="replace")


def _is_batch(path: str) -> bool:
    return path.lower().endswith((".cmd", ".bat"))


def _past_shim(path: str) -> list[str]:
    """The command that a package manager's batch file stands for. Any other program stands for itself."""
    if not _is_batch(path) or not (targets := _SHIM_TARGET.findall(read_optional(Path(path)))):
        return [path]
    target = Path(path).parent / targets[-1].replace("\\", "/")
    if not target.is_file():
        return [path]
    if target.suffix == ".exe":
        return [str(target)]
    node = shutil.which(Path(path).with_name("node.exe")) or shutil.which("node")
    return [str(node), str(target)] if node and os.path.isabs(node) else [path]
