"""Reads one matrix of weights from an ONNX file, which is a protobuf message, without loading the model."""

import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The numbers of fields and types in https://github.com/onnx/onnx/blob/main/onnx/onnx.proto
_GRAPH, _INITIALIZER = 7, 5
_DIMS, _DATA_TYPE, _NAME, _RAW_DATA = 1, 2, 8, 9
_TYPES = {1: "<f4", 2: "u1", 3: "i1"}
_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def read_matrix(path: Path, name: str) -> NDArray[Any]:
    """Returns the first matrix with `name` in its name. Raises `ValueError` or `LookupError` for any other file."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for graph in _parts(data, slice(0, len(data)), _GRAPH):
            for tensor in _parts(data, graph, _INITIALIZER):
                fields = list(_fields(data, tensor))
                shape, last = [value for number, value in fields if number == _DIMS], dict(fields)
                if len(shape) == 2 and name.encode() in data[last[_NAME]]:
                    file.seek(last[_RAW_DATA].start)
                    return np.fromfile(file, _TYPES[last[_DATA_TYPE]], shape[0] * shape[1]).reshape(shape)
    raise ValueError(f"it has no {name}")


def _parts(data: mmap.mmap, message: slice, field: int) -> Iterator[slice]:
    return (value for number, value in _fields(data, message) if number == field and isinstance(value, slice))


def _fields(data: mmap.mmap, message: slice) -> Iterator[tuple[int, Any]]:
    """Yields each field's number, with its value if that is a whole number and else with the slice that holds it."""
    at = message.start
    while at < message.stop:
        key, at = _varint(data, at)
        number, wire_type = divmod(key, 8)
        value, at = _varint(data, at) if wire_type in (_VARINT, _DELIMITED) else (_FIXED_BYTES[wire_type], at)
        if wire_type == _VARINT:
            yield number, value
        else:
            yield number, slice(at, at + value)
            at += value


def _varint(data: mmap.mmap, at: int) -> tuple[int, int]:
    """Returns the number at this place, and where it ends."""
    value = 0
    for count in range(10):
        value |= (data[at + count] & 127) << 7 * count
        if data[at + count] < 128:
            return value, at + count + 1
    raise ValueError("it is not an ONNX file")
