import pytest

from tests_clients.sandbox import CLIENTS, FOLDER


@pytest.fixture(scope="session", autouse=True)
def sandbox():
    if not FOLDER:
        pytest.skip("run these with scripts/test-clients, which sets up the sandbox")


@pytest.fixture(params=CLIENTS)
def client(request):
    return request.param
