from hypothesis import given
from hypothesis import strategies as st

from medsift.api.values import Section
from medsift.webui.marking import pieces

places = st.integers(0, 30)


@given(st.lists(st.tuples(places, places)), places, places)
def test_pieces_hold_each_character_once_however_spans_overlap(edges, start, length):
    spans = [Section("", low, low + size) for low, size in sorted(edges)]
    cut = list(pieces(spans, start, start + length))
    assert [at for piece in cut for at in range(piece.start, piece.end)] == list(range(start, start + length))
    assert all(piece.span.start <= piece.start < piece.end <= piece.span.end for piece in cut if piece.span)


def test_a_span_that_began_earlier_is_clipped():
    first, second = Section("a", 0, 5), Section("b", 7, 20)
    cut = [(piece.start, piece.end, piece.span) for piece in pieces([first, second], 3, 10)]
    assert cut == [(3, 5, first), (5, 7, None), (7, 10, second)]
