"""What the real hosts wrote, as tests/record_transcripts.py recorded it. No host is needed here."""

import pytest
from record_transcripts import DRIVERS, TRANSCRIPTS, TURNS


@pytest.mark.parametrize("host", DRIVERS)
def test_a_recorded_conversation_gives_each_turn_once_under_its_speaker_and_no_warning(graph, host):
    imported = graph.memory.import_chats(TRANSCRIPTS / host)
    assert (imported.warnings, imported.skipped) == ([], [])
    turns = sorted(graph.nodes(["turn"]), key=lambda turn: turn.position)
    assert [(turn.author, turn.body) for turn in turns] == TURNS
    assert not any("cancelled" in turn.props for turn in turns)
    assert [trait.text for trait in graph.profile.show().traits] == ["I prefer tabs"]
    assert graph.memory.tasks() == []
