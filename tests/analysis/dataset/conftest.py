import shutil

import pytest

from tests.support.datasets import simulated


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    return simulated(tmp_path_factory.mktemp("dataset") / "export", n=10, teacher="noisy")


@pytest.fixture
def export(pristine, tmp_path):
    """A copy of a small export, to edit."""
    return shutil.copytree(pristine, tmp_path / "export")
