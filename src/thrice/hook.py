"""What agents call: `start` prints a prepared file; `turn` and `end` ask for one detached scan.
Before a tool call, Codex calls `tool`, Copilot CLI `ask`, and Claude Code `guard` where there is one.

This runs on every turn, so the common paths import only what Python has already loaded.
"""

import os
import sys
import time

from thrice import gitdir

# One for each worktree. Its lines: its contents, the JSON to print, the state of its sources, their paths.
BRIEFING = "briefing"
_GUARDS = "guards"  # likewise; it is there only where a guard is in force
# Files in the workspace's state folder
DELIVERIES = "briefing.delivered"  # a briefing's first line, once per delivery
ERRORS = "errors.log"
_WANTED = "scan.wanted"  # however many hooks ask, this is one rerun
_RUNNING = "scan.running"  # outlives a worker that was killed
_STARTED = "scan.started"
_LOCK = "worker.lock"

# These can load the rules by themselves, and then get a briefing without them. A hook knows each by its
# variable. The first two also set Claude Code's, and our plugin sets the last.
IMPORTING_AGENTS = {
    "copilot": "COPILOT_PROJECT_DIR",
    "gemini": "GEMINI_PROJECT_DIR",
    "claude": "CLAUDE_PROJECT_DIR",
    "opencode": "THRICE_IN_OPENCODE",
}
COPILOT_HOOKS = ("hooks", "thrice.json")  # in .github, or in its home

IN_WORKER = "THRICE_WORKER"
_SECONDS_BETWEEN_TURN_SCANS = 600
_SCAN_SECONDS = 1800
_BRIEFING_SECONDS = 8  # agents give the hook ten
_MAX_LOG_BYTES = 2**16

# `review` can approve too, and an agent can give it a terminal.
GUARDED_COMMANDS = ("approve", "review")
# For clients that leave the matching to us. The plugins use it too, so it must be valid in JavaScript.
NEEDS_PERSON = (
    rf"""thrice(?:\\\n|[^;&|\n])*\s["']?(?:{"|".join(GUARDED_COMMANDS)})(?![\w-])"""
    r"|(?:^|[;&|(\n] *|bin/|thrice +)review-skill|review-skill\.exe"
)
_WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"';&|])++"""
_APPROVAL = (
    rf"(?:^|[;&|(\n])\s*(?:(?:\w+=\S*|env|command|exec|time|uvx?|run|{_WORD} -m) +)*"
    rf"""(?:"[^"\n]*thrice(?:\.exe)?"|'[^'\n]*thrice(?:\.exe)?'|[^\s"']*thrice(?:\.exe|\))?)"""
    rf"""(?: +-C *{_WORD})? +["']?(?:approve|review)\b"""
)
_PLAIN_CALL = r"""thrice (?:approve|review|-C)(?: +(?:[\w./:=-]+|'[^'\n]*'|"[^"$`\\\n]*"))*"""


def main() -> None:
    """Never fails: to an agent, a hook's exit status can mean "block"."""
    state = ""
    try:
        if os.environ.get(IN_WORKER):
            return
        payload = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
        if sys.argv[1:] == ["tool"] and _is_unasked_approval(payload):
            _refuse("Run `thrice approve` as a plain command of its own, so that the person is asked.")
            return
        if sys.argv[1:] == ["ask"]:
            _ask_before_approval(payload)
            return
        found = gitdir.locate(_stated(payload, b"cwd") or os.getcwd())
        if found and os.path.exists(os.path.join(found[2], gitdir.STATE_FOLDER, "version")):
            state = os.path.join(found[2], gitdir.STATE_FOLDER)
            _handle(sys.argv[1:], payload, found[0], found[1], state)
    except BaseException as error:
        if state:
            _log(state, f"The hook failed: {error}")


def work(root: str, state: str, lock: int | None = None) -> None:
    """Scans until nobody has asked again. A request that comes as the lock is freed is not lost."""
    wanted, running = os.path.join(state, _WANTED), os.path.join(state, _RUNNING)
    while os.path.exists(wanted):
        lock = _try_lock(state) if lock is None else lock
        if lock is None:
            return
        if os.path.exists(wanted):
            os.replace(wanted, running)
            _touch(os.path.join(state, _STARTED))
            if error := _run(["thrice", "-C", root, "done", "--background"], root, _SCAN_SECONDS):
                _log(state, f"The background scan failed: {error}")
            os.remove(running)
        os.close(lock)
        lock = None


def copilot_folder() -> str:
    """It is here, and not with the other clients' homes, as the hook cannot import those."""
    return os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot")


def briefing_file(git_dir: str, agent: str = "") -> str:
    return os.path.join(git_dir, gitdir.STATE_FOLDER, f"{BRIEFING}-{agent}" if agent else BRIEFING)


def guards_file(git_dir: str) -> str:
    return os.path.join(git_dir, gitdir.STATE_FOLDER, _GUARDS)


def state_of(root: str, paths: list[str]) -> str:
    """One line that changes whenever one of the files does."""
    states: list[object] = [root, os.environ.get("LOKI_MEMORY_ENABLED")]
    for path in paths:
        try:
            found = os.stat(path)
            states.append((found.st_mtime_ns, found.st_size, found.st_ino))
        except OSError:
            states.append(None)
    return ascii(states)


def _handle(arguments: list[str], payload: bytes, root: str, git_dir: str, state: str) -> None:
    if arguments in (["tool"], ["guard"]):
        _guard(payload, root, git_dir, state)
        return
    if arguments not in (["start"], ["turn"], ["end"]):
        raise ValueError(f"it takes start, turn or end, and was given {arguments}")
    if not payload.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        raise ValueError("the agent sent it no JSON")
    if arguments == ["start"]:
        if not _is_copilots_second_call(payload, root):
            _deliver_briefing(root, git_dir, state)
        is_due = any(os.path.exists(os.path.join(state, name)) for name in (_WANTED, _RUNNING))
    else:
        is_due = arguments == ["end"] or _age(os.path.join(state, _STARTED)) > _SECONDS_BETWEEN_TURN_SCANS
    if is_due:
        _touch(os.path.join(state, _WANTED))
        lock = _try_lock(state)
        if lock is not None:
            _detach_worker(root, state, lock)
    if arguments == ["turn"] and _stated(payload, b"hook_event_name") == "Stop":
        _guard(payload, root, git_dir, state, is_handing_back=True)


def _guard(payload: bytes, root: str, git_dir: str, state: str, *, is_handing_back: bool = False) -> None:
    file, session = guards_file(git_dir), _stated(payload, b"session_id")
    if not (session and os.path.exists(file)):
        return
    from thrice import guard

    folder = os.path.join(state, guard.SESSIONS, session.encode().hex()[:200])
    if not is_handing_back and (reason := guard.before_call(file, payload, folder, root)):
        _refuse(reason)
    elif is_handing_back and (reason := guard.before_handing_back(file, folder)):
        import json

        print(json.dumps({"decision": "block", "reason": reason}))


def _refuse(reason: str) -> None:
    import json

    decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
    print(json.dumps({"hookSpecificOutput": decision | {"permissionDecisionReason": reason}}))


def _is_unasked_approval(payload: bytes) -> bool:
    """Codex applies its rule to ask only to plain words, so any other way to write an approval is refused."""
    if b"thrice" not in payload or not (b"approve" in payload or b"review" in payload):
        return False
    import json
    import re

    command = str(json.loads(payload).get("tool_input", {}).get("command", "")).strip()
    own = re.escape(os.path.join(os.path.dirname(sys.executable), ""))
    return bool(re.search(_APPROVAL, command)) and not re.fullmatch(f"(?:{own})?{_PLAIN_CALL}", command)


def _ask_before_approval(payload: bytes) -> None:
    """Copilot CLI has no setting for a rule to ask, but obeys a hook's answer."""
    if b"thrice" not in payload and b"review-skill" not in payload:
        return
    import json
    import re

    given = json.loads(payload).get("toolArgs", {})
    command = (json.loads(given) if isinstance(given, str) else given).get("command", "")
    if re.search(NEEDS_PERSON, command.strip()):
        reason = "Only a person may approve a skill."
        print(json.dumps({"permissionDecision": "ask", "permissionDecisionReason": reason}))


def _stated(payload: bytes, key: bytes) -> str:
    """A text in the payload. Importing json takes longer than all the rest, so only escapes call for it."""
    between, _, rest = payload.partition(b'"%s"' % key)[2].partition(b'"')
    value = rest.partition(b'"')[0] if between.strip() == b":" else b""
    if b"\\" in value:
        import json

        try:
            value = json.JSONDecoder().raw_decode('"' + rest.decode(errors="replace"))[0].encode()
        except ValueError:
            return ""
    return os.fsdecode(value)


def _is_copilots_second_call(payload: bytes, root: str) -> bool:
    """Copilot CLI runs a project's hooks for Claude Code, with Claude's field names, besides its own."""
    if not os.environ.get("COPILOT_PROJECT_DIR") or b'"hook_event_name"' not in payload:
        return False
    folders = (os.path.join(root, ".github"), copilot_folder())
    return any(os.path.exists(os.path.join(folder, *COPILOT_HOOKS)) for folder in folders)


def _read_briefing(git_dir: str) -> list[bytes]:
    agent = next((agent for agent, variable in IMPORTING_AGENTS.items() if os.environ.get(variable)), "")
    own = briefing_file(git_dir, agent)
    try:
        with open(own if os.path.exists(own) else briefing_file(git_dir), "rb") as file:
            return [file.readline(), file.readline(), file.readline(), file.read()]
    except FileNotFoundError:
        return [b""] * 4


def _deliver_briefing(root: str, git_dir: str, state: str) -> None:
    """One that is out of date may hold what the person has since withdrawn, so it is made again first."""
    contents, output, made_from, sources = _read_briefing(git_dir)
    if made_from.strip() != state_of(root, os.fsdecode(sources).split("\0")).encode():
        if _run(["thrice.briefing.session_start"], root, _BRIEFING_SECONDS):
            _touch(os.path.join(state, _WANTED))  # the scan makes it, or logs why it cannot
            return
        contents, output, _, _ = _read_briefing(git_dir)
    if not output.strip():
        return
    if os.environ.get("COPILOT_PROJECT_DIR"):  # Copilot CLI reads a key of its own
        import json

        context = json.loads(output)["hookSpecificOutput"]["additionalContext"]
        output = json.dumps({"additionalContext": context, **json.loads(output)}).encode()
    sys.stdout.buffer.write(output)
    sys.stdout.flush()
    with open(os.path.join(state, DELIVERIES), "ab") as deliveries:
        deliveries.write(contents)


def _try_lock(state: str) -> int | None:
    """The system frees this lock when its holder dies, so it is never stale."""
    lock = os.open(os.path.join(state, _LOCK), os.O_RDWR | os.O_CREAT, 0o666)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        os.close(lock)
        return None
    return lock


def _detach_worker(root: str, state: str, lock: int) -> None:
    """The worker keeps none of the agent's pipes, and is in neither its process group nor its tree."""
    if sys.platform == "win32":
        import subprocess

        os.close(lock)  # it cannot be handed over; a worker that loses the race for it just ends
        code = "import sys; from thrice.hook import work; work(*sys.argv[1:])"
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        null = subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", code, root, state]
        subprocess.Popen(command, stdin=null, stdout=null, stderr=null, creationflags=flags)
    elif child := os.fork():
        os.waitpid(child, 0)
    else:
        try:
            os.setsid()
            if not os.fork():
                null = os.open(os.devnull, os.O_RDWR)
                for stream in (0, 1, 2):
                    os.dup2(null, stream)
                os.closerange(3, lock)
                os.closerange(lock + 1, 1024)
                work(root, state, lock)
        except Exception as error:
            _log(state, f"The background scan failed: {error}")
        finally:
            os._exit(0)


def _run(module: list[str], root: str, seconds: int) -> str:
    """Runs a module with its arguments, and says why it failed if it did."""
    import subprocess

    try:
        result = subprocess.run(
            [sys.executable, "-P", "-m", *module],
            cwd=root,
            env=os.environ | {IN_WORKER: "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return f"it took over {seconds} seconds"
    errors = result.stderr.decode(errors="replace").strip()
    if "Traceback (most recent call last)" in errors:  # unlike our own errors, it has not been redacted
        errors = "It crashed. Run `thrice done` to see where."
    return (errors or f"exit status {result.returncode}") if result.returncode else ""


def _log(state: str, message: str) -> None:
    path = os.path.join(state, ERRORS)
    line = f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {' '.join(message.split())[:2000]}\n"
    try:
        if os.path.exists(path) and os.path.getsize(path) > _MAX_LOG_BYTES:
            os.replace(path, path + ".old")
        with open(path, "ab") as log:
            log.write(line.encode(errors="replace"))
    except OSError:
        return  # there is nowhere left to say it


def _touch(path: str) -> None:
    with open(path, "wb"):
        return


def _age(path: str) -> float:
    return abs(time.time() - os.path.getmtime(path)) if os.path.exists(path) else float("inf")
