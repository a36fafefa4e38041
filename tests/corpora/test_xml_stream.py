import http.server
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.corpora import xml_stream
from medsift.corpora.source import Source
from medsift.errors import InputError


@pytest.fixture
def texts(tmp_path):
    """The text of each `r` element, or the error."""

    def save_and_read(xml, **options):
        (tmp_path / "a.xml").write_bytes(xml.encode() if isinstance(xml, str) else xml)
        found = xml_stream.elements(Source(tmp_path / "a.xml"), "r", **options)
        return [each if isinstance(each, InputError) else "".join(each.element.itertext()) for each in found]

    return save_and_read


@pytest.fixture
def server():
    """A local address, and the requests that it has had."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{listener.server_port}/x", requests
        listener.shutdown()


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY e SYSTEM "{text}">]', 'SYSTEM "{dtd}"', '[<!ENTITY % p SYSTEM "{dtd}"> %p;]'],
)
def test_nothing_outside_the_file_is_read(texts, tmp_path, server, doctype):
    address, requests = server
    (tmp_path / "text").write_text("outside")
    (tmp_path / "dtd").write_text('<!ENTITY e "outside"> <!malformed, so that reading it would fail')
    local = {name: (tmp_path / name).as_uri() for name in ("text", "dtd")}
    for places in (local, dict.fromkeys(local, address)):
        assert texts(f"<!DOCTYPE a {doctype.format(**places)}><a><r>x &e; y</r></a>") == ["x &e; y"]
    assert not requests


def test_records_may_repeat_an_xml_id(texts):
    for id in ("x", "1 2"):
        assert texts("<a>" + f'<r xml:id="{id}">1</r>' * 9000 + "</a>") == ["1"] * 9000


def test_standard_entities_and_prefixes_need_no_dtd(texts):
    assert texts('<!DOCTYPE a SYSTEM "a.dtd"><a><r>5&deg;<m:b>&amp;</m:b></r><r><r>x</r></r></a>') == ["5°&", "x"]


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (b"<r>secret</secret></a>", "not well formed after record 1"),
        (b"<r>&secret;</r></a>", "not well formed after record 1"),
        (b"<r><m:b/>secret</secret></a>", "not well formed after record 1"),
        (b"<r>secret \xff</r></a>", "encoding"),
        (b"<r><m:b/>secret", "cut short"),
        (b"<r>" + b"<b>" * 300, "limit on nesting"),
    ],
    ids=range(6),
)
def test_an_error_has_its_line_and_quotes_nothing(texts, rest, cause):
    first, error = texts(b"<a>\n<r>x</r>" + b"\n" * 70_000 + rest)
    assert (first, error.line) == ("x", 70_002)
    assert cause in error.cause and "secret" not in error.cause


@given(words=st.lists(st.text("abc?\n"), min_size=1, max_size=5), block=st.integers(30, 90))
def test_documents_one_after_another_at_any_block_size(texts, monkeypatch, words, block):
    monkeypatch.setattr(xml_stream, "_BLOCK", block)
    assert texts("".join(f'<?xml version="1.0"?>\n<r>{word}</r>' for word in words), concatenated=True) == words


def test_the_root_is_found_past_the_prolog():
    prolog = '<?xml version="1.0"?>\n<!-- <b> --><!DOCTYPE a [<!ENTITY e "<c>">]>'
    assert [xml_stream.root_name(head) for head in (prolog + "<n:a x='1'>", "BP <a>", "<120")] == ["a", "", ""]
