"""Every test runs with a scratch home and a clean environment."""

import os
import shutil
import sys
import tarfile
import time
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import NOW, SHARED, Repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=5000)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "histories" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@cache
def has_no_client(folder):
    """A client on PATH would be offered as the writer. A folder that also holds git has to stay."""
    return shutil.which("git", path=folder) or not any(
        shutil.which(c, path=folder) for c in ("claude", "codex")
    )


@pytest.fixture(scope="session")
def old_gh(tmp_path_factory):
    """Hides this machine's `gh`: one that installs skills changes the name of a draft's file."""
    program = tmp_path_factory.mktemp("bin") / "gh"
    program.write_text("#!/bin/sh\nexit 1\n")
    program.chmod(0o755)
    return str(program.parent)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, old_gh):
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    outside = dict(os.environ)
    os.environ.clear()
    os.environ.update({key: outside[key] for key in ("SYSTEMROOT", "PYTEST_CURRENT_TEST") if key in outside})
    os.environ.update(
        HOME=str(folder),
        USERPROFILE=str(folder),
        PATH=os.pathsep.join(
            [
                old_gh,
                str(Path(sys.executable).parent),
                *filter(has_no_client, outside["PATH"].split(os.pathsep)),
            ]
        ),
        GIT_CONFIG_NOSYSTEM="1",
        LANG="C.UTF-8",
        TERM="xterm-256color",
        TZ="UTC",
        THRICE_NOW=NOW,
    )
    if hasattr(time, "tzset"):
        time.tzset()
    yield folder
    os.environ.clear()
    os.environ.update(outside)


@pytest.fixture
def repo(tmp_path):
    """A real git repository with one commit."""
    return Repo.create(tmp_path / "project")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real histories and samples in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def histories(shared, tmp_path_factory):
    """Gives the folder of a real history by name, unpacking it on first use."""
    folder = tmp_path_factory.mktemp("histories")

    def unpacked(name):
        if not (folder / name).exists():
            with tarfile.open(shared / "histories" / f"{name}.tar.xz") as archive:
                archive.extractall(folder, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
        return folder / name

    return unpacked
