import time

import pytest
import time_machine


@pytest.fixture
def findings(graph):
    return graph.findings


@pytest.fixture
def wait():
    """Lets some days pass."""
    with time_machine.travel(time.time()) as clock:
        yield lambda days: clock.shift(days * 86_400)
