from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock, Timeout

from thrice.errors import UserError
from thrice.workspace import locks
from thrice.workspace.locks import locked


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "LOCK_SECONDS", 0.1)
    return tmp_path / "new" / "a.lock"


def is_free(path):
    try:
        with FileLock(path, timeout=0):
            return True
    except Timeout:
        return False


def take(path):
    with locked(path):
        return not is_free(path)


def test_a_nested_lock_holds_until_the_outer_one_ends(path):
    with locked(path):
        assert take(path.parent / ".." / "new" / path.name)
        assert not is_free(path)
    assert is_free(path)


def test_an_error_frees_it(path):
    with pytest.raises(KeyError), locked(path):
        raise KeyError
    assert is_free(path) and take(path)


def test_another_thread_waits_and_is_told_why_it_gave_up(path):
    with locked(path), ThreadPoolExecutor() as pool, pytest.raises(UserError, match="has held"):
        pool.submit(take, path).result()


def test_it_respects_a_lock_that_filelock_holds(path):
    with FileLock(path), pytest.raises(UserError):
        take(path)
    assert take(path)
