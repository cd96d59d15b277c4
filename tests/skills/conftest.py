import pytest
from skill_support import Deploys


@pytest.fixture
def deploys(memory, home):
    return Deploys(memory, home)
