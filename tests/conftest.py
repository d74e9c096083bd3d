"""Fixtures for the tests that run the program."""

import pytest
from support.program import Program, SHARED


@pytest.fixture
def sgsmr(tmp_path):
    """The program, running in the test's own folder."""
    return Program(tmp_path)


@pytest.fixture
def shared():
    """The folder of real drives' data, which is no part of the project."""
    if not (SHARED / "traces").is_dir():
        pytest.skip("no real drives' data beside the project")
    return SHARED
