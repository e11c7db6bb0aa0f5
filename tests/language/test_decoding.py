import pytest

from loregraph.language.decoding import decode
from loregraph.model.errors import InvalidInput

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("text", ["", "un café", "“quoted” – €5 each", "# coding: latin-1\ngröße = 1\n"])
def test_each_documented_encoding_is_read(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["→", "┌──┬──┐\n│é │ü │", "\x1b[31mred\x1b[0m é", "a·b ē {[(*&^%$#@!)]} " * 200])
def test_utf_8_is_read_as_utf_8_however_odd_its_text(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Резервная копия базы данных.", "cp1251"),
        ("我们决定在周五部署", "gbk"),
        ("バックアップは金曜日です。", "shift_jis"),
    ],
)
def test_another_encoding_is_refused(text, encoding):
    with pytest.raises(InvalidInput, match="save it as UTF-8"):
        decode(text.encode(encoding))


@pytest.mark.parametrize("text", ["Hääyöaie: älä käytä tätä.", "Élève déçu, été à Nîmes où ça gèle"])
def test_cp1252_with_many_accents_is_read(text):
    assert decode(text.encode("cp1252")) == text


def test_a_file_that_mixes_utf_8_and_cp1252_is_read_as_cp1252_or_refused():
    assert decode("Le café est ouvert. ".encode() + b"\xa9 2020") == "Le cafÃ© est ouvert. © 2020"
    with pytest.raises(InvalidInput, match="save it as UTF-8"):
        decode("Привет, мир. ".encode() + b"\xa9 2020")
