"""Runs thrice in a process of its own, forked from a server that has already imported it.

Importing is most of a short command's time. The server runs nothing else, so no test's state reaches it.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path
from subprocess import CompletedProcess

import thrice

CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
_PACKAGE = Path(thrice.__file__).parent
LAZY_IMPORTS = [
    "dateutil.parser",
    "filelock",
    "git",
    "platformdirs",
    "thrice.workspace.yamltext",
]


def run_forked(arguments, cwd, stdin, environment):
    context = multiprocessing.get_context("forkserver")
    # multiprocessing loads the test runner's main module in each child, and that imports pytest.
    context.set_forkserver_preload(["pytest", *LAZY_IMPORTS, *_modules(), "tests.warmed"])
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        for path, text in zip(streams, (stdin, "", ""), strict=True):
            path.write_text(text, encoding="utf-8")
        process = context.Process(target=_run, args=(arguments, cwd, environment, streams))
        process.start()
        process.join()
        output, errors = (path.read_text(encoding="utf-8") for path in streams[1:])
    return CompletedProcess(arguments, process.exitcode, output, errors)


def _modules():
    paths = (path.relative_to(_PACKAGE.parent).with_suffix("") for path in _PACKAGE.rglob("[!_]*.py"))
    return [".".join(path.parts) for path in paths if "serve" not in path.parts]


def _run(arguments, cwd, environment, streams):
    from thrice.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    os.chdir(cwd)
    for descriptor, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_APPEND), descriptor)
    sys.stdin, sys.stdout, sys.stderr = (os.fdopen(n, mode, closefd=False) for n, mode in enumerate("rww"))
    sys.argv = [str(_PACKAGE / "__main__.py"), *arguments]
    multiprocessing.set_start_method(None, force=True)
    main(arguments)
