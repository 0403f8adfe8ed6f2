"""With tiny pieces, each function must still do what the library's single call does."""

import base64
from unittest.mock import patch

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway import bulk

SCALARS = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.text()
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner))


@given(VALUES, st.integers(0, 40), st.sampled_from([20, 200]))
def test_json_is_written_the_same_in_pieces(value, copies, piece):
    value = {"rows": [value] * copies, "by name": dict.fromkeys(map(str, range(copies)), value)}
    with patch.object(bulk, "PIECE_BYTES", piece):
        assert bulk.dump_json(value) == orjson.dumps(value)


def test_a_long_table_is_large_wherever_it_is_and_a_short_one_is_not():
    row = {"name": "Quillon", "revenue": 412.5}
    assert [bulk.is_large({"meta": {}, "data": {"rows": [row] * count}}) for count in (250, 100_000)] == [False, True]


@pytest.mark.parametrize("document", ['{"a": [1, 2.5, "é😀", null, 99999999999999999999999]}', "[" * 1000 + "]" * 1000])
def test_json_is_read_the_same_by_another_process(monkeypatch, document):
    monkeypatch.setattr(bulk, "_APART_BYTES", 0)
    apart, here = bulk.load_json(document.encode()), orjson.loads(document)
    while isinstance(here, list) and here:
        [apart], [here] = apart, here
    assert apart == here


def test_another_process_says_where_the_json_breaks(monkeypatch):
    monkeypatch.setattr(bulk, "_APART_BYTES", 0)
    with pytest.raises(orjson.JSONDecodeError) as caught:
        bulk.load_json(b'{"a": NaN}')
    assert caught.value.pos == 6


@given(st.binary(max_size=100), st.integers(1, 20))
def test_base64_is_read_the_same_in_pieces(data, piece):
    with patch.object(bulk, "PIECE_BYTES", piece):
        assert bulk.decode_base64(base64.encodebytes(data).decode()) == data


@pytest.mark.parametrize("text", ["QQ==QUFB", "QQ=", "QUF*", "QUFé", "Q"])
@pytest.mark.parametrize("piece", [1, 4, 100])
def test_what_is_not_base64_is_refused_wherever_it_is_cut(monkeypatch, text, piece):
    monkeypatch.setattr(bulk, "PIECE_BYTES", piece)
    with pytest.raises(ValueError, match=r"(?i)padding|base64|ascii"):
        bulk.decode_base64(text)
