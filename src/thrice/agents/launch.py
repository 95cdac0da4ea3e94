"""Command lines by which an agent reaches this thrice, whatever its PATH holds."""

import os
import shlex
import sys
from pathlib import Path

import thrice

PORTABLE_HOOK = "thrice-hook"
_IMPORT = "from thrice.hook import main"
# With -I and -S, Python skips most of its start-up and cannot import anything from the repository.
_BOOTSTRAP = f"import sys; sys.path.append(sys.argv.pop(1)); {_IMPORT}; main()"


def thrice_words(*, portable: bool = False) -> list[str]:
    if portable:
        return ["thrice"]
    if chosen := os.environ.get("THRICE_COMMAND"):
        return [chosen]
    script = Path(sys.executable).with_name("thrice.exe" if sys.platform == "win32" else "thrice")
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "thrice"]


def hook_words() -> list[str]:
    return [sys.executable, "-I", "-S", "-c", _BOOTSTRAP, str(Path(thrice.__file__).parent.parent)]


def hook_line(event: str, error_log: Path | None, *, powershell: bool = False) -> str:
    """A shell line that exits 0 even when thrice is gone. With no log, it suits any machine."""
    if error_log is None:
        return f"{PORTABLE_HOOK} {event}; exit 0"
    words, message = [*hook_words(), event], "The hook could not start: thrice was moved or removed."
    if powershell:
        command, log = " ".join(map(_for_powershell, words)), _for_powershell(str(error_log))
        return (
            f"try {{ & {command} }} catch {{}}; if ($LASTEXITCODE -ne 0) {{ ac {log} '{message}' }}; exit 0"
        )
    return f"{shlex.join(words)} || echo '{message}' >>{shlex.quote(str(error_log))}; exit 0"


def is_our_hook(command: str) -> bool:
    return _IMPORT in command or f'"{PORTABLE_HOOK} ' in command


def _for_powershell(word: str) -> str:
    return "'" + word.replace("'", "''") + "'"
