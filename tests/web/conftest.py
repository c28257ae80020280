import pytest

from tests.web.kit import Bench


@pytest.fixture
def bench():
    with Bench() as bench:
        yield bench
