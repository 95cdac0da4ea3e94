import socket
import subprocess

import pytest

from tests.lessons.helpers import Server
from tests.support import THRICE, Repo, run_thrice
from thrice.lessons.learning_store import LearningStore


@pytest.fixture
def store():
    return LearningStore()


@pytest.fixture
def thrice(tmp_path):
    """The command, run outside any repository."""
    return lambda *arguments, **options: run_thrice(*arguments, cwd=tmp_path, **options)


@pytest.fixture
def project(tmp_path):
    """Makes a repository that holds the given files."""

    def create(name, files=None):
        repo = Repo.create(tmp_path / name)
        for path, content in (files or {}).items():
            repo.write(path, content)
        return repo

    return create


@pytest.fixture
def serve(tmp_path):
    """Starts the real server on a free loopback port, and stops it afterwards."""
    processes = []

    def start(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [*THRICE, "serve", "--port", str(port), *arguments]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, encoding="utf-8"))
        banner, curl_line = (processes[-1].stdout.readline() for _ in range(2))
        assert f"http://127.0.0.1:{port}" in banner
        return Server(port, curl_line.strip())

    yield start
    for process in processes:
        process.terminate()
        process.communicate()
