import numpy as np
import onnx
import pytest
from support import build_model
from tokenizers import Tokenizer

from loregraph.language.embeddings.static import Table
from loregraph.language.embeddings.tensors import read_matrix


@pytest.fixture
def folder(real_model, tmp_path):
    return tmp_path / "home/models/Xenova--all-MiniLM-L6-v2"


def test_the_matrix_is_the_one_that_onnx_reads(folder):
    file = folder / "onnx/model_quantized.onnx"
    tensors = {tensor.name: tensor for tensor in onnx.load(file).graph.initializer}
    expected = onnx.numpy_helper.to_array(tensors["embeddings.word_embeddings.weight_quantized"])
    assert np.array_equal(read_matrix(file, "word_embeddings"), expected)


def test_a_model_without_the_matrix_says_so(tmp_path):
    with pytest.raises(ValueError, match="it has no word_embeddings"):
        read_matrix(build_model(tmp_path / "tiny", seed=1) / "model.onnx", "word_embeddings")


@pytest.mark.parametrize("text", ["deserializes unhashable kwargs", "sha256 utf8", "Crème brûlée", "中国人 привет"])
def test_words_fall_into_the_tokens_of_the_models_own_tokenizer(folder, text):
    tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
    expected = tokenizer.encode(text, add_special_tokens=False, padding=None).ids
    assert Table(folder).tokens(text) == expected


def test_a_name_counts_as_its_words_and_marks_count_for_nothing(folder):
    camel, snake, plain, marks = Table(folder).embed(["getHTTPServer()", "get_http_server", "get http server", "{};"])
    assert (np.array_equal(camel, plain), np.array_equal(snake, plain), marks.any()) == (True, True, False)
