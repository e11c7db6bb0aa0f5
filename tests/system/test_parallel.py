import operator
import os
from functools import partial

import pytest

from loregraph.system import parallel


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 2)


def test_a_task_that_kills_its_worker_costs_only_its_own_result():
    """The first batch always goes to a worker."""
    batches = [[partial(abs, -1), partial(os._exit, 1), partial(print, "noise"), os.getpid], [partial(abs, -2)]]
    first, crashed, printed, pid, last = parallel.results(operator.call, batches, lambda _: "crashed")
    assert (first, crashed, printed, last) == (1, "crashed", None, 2)
    assert pid != os.getpid()


def test_an_error_in_a_worker_is_raised_in_the_caller():
    with pytest.raises(ValueError, match="invalid literal"):
        list(parallel.results(int, [["x"], ["1"]], len))
