"""Progress where there is no terminal."""

from itertools import count
from types import SimpleNamespace

from loregraph.model.results import Progress
from loregraph.surfaces.cli import progress


def test_a_long_wait_is_told_once(monkeypatch, capsys):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=count().__next__))
    with progress.shown() as show:
        for _ in range(30):
            show(Progress("waiting", 0, 0))
    assert capsys.readouterr().err.count("waiting for another process") == 1
