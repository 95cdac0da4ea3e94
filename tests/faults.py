"""Stops work at each of its writes. An audit hook does it from outside, in a forked process."""

import errno
import itertools
import os
import sys
from importlib import import_module

from tests.forked import LAZY_IMPORTS
from thrice.errors import UserError

FINISHED, REFUSED, STOPPED, BUG = 0, 1, 2, 3
GIT_WRITES = {
    "add",
    "commit",
    "commit-tree",
    "mv",
    "read-tree",
    "reset",
    "update-index",
    "update-ref",
    "write-tree",
}


def needs_space(event, arguments):
    if event == "subprocess.Popen":
        return not GIT_WRITES.isdisjoint(arguments[1])
    if event == "open":
        path, _, flags = arguments
        return (
            flags & (os.O_WRONLY | os.O_RDWR)
            and not str(path).endswith((".lock", os.devnull))
            and not isinstance(path, int)
        )
    return event == "os.symlink" or (event == "os.mkdir" and not os.path.exists(arguments[0]))


def kill_at(step):
    steps = itertools.count()

    def hook(event, arguments):
        removes = event in ("os.remove", "os.rmdir") and not str(arguments[0]).endswith((".tmp", ".lock"))
        # Half a scratch file is as good as none, so the rename that follows stands for both.
        writes = needs_space(event, arguments) and not str(arguments[0]).endswith(".tmp")
        if (removes or writes or event == "os.rename") and next(steps) == step:
            os._exit(STOPPED)

    return hook


def fill_disk_at(step):
    steps = itertools.count()

    def hook(event, arguments):
        if needs_space(event, arguments) and next(steps) >= step:
            hook.was_full = True
            raise OSError(errno.ENOSPC, "No space left on device")

    return hook


def start(work, hook=lambda *_: None):
    for name in LAZY_IMPORTS:  # once here, rather than in every child
        import_module(name)
    if process := os.fork():
        return process
    status = BUG
    try:
        sys.addaudithook(hook)
        work()
        status = FINISHED
    except (OSError, UserError):
        status = REFUSED
    finally:
        os._exit(STOPPED if status != BUG and hasattr(hook, "was_full") else status)


def wait(process):
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
