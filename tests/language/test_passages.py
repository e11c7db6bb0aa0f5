from hypothesis import given
from hypothesis import strategies as st

from loregraph.language.passages import split

PIECES = ["word ", "Stop. ", "\n", "\n\n", "  indented", "数据库。", "🎉", "x" * 700, "- item\n", " " * 600]


@given(st.lists(st.sampled_from(PIECES), max_size=200).map("".join))
def test_passages_are_small_lose_nothing_and_know_their_line(text):
    passages = list(split(text))
    assert "".join("".join(passage.text.split()) for passage in passages) == "".join(text.split())
    for passage in passages:
        assert 0 < len(passage.text.encode()) <= 1000
        assert passage.text.split("\n")[0].strip() in text.split("\n")[passage.line - 1]


def test_a_passage_ends_with_its_paragraph():
    first, second = "One sentence here. " * 30, "Another one there. " * 30
    assert [passage.text for passage in split(f"{first}\n\n{second}")] == [first.strip(), second.strip()]
