import datetime
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

YEAR = datetime.date.today().year
NAMES = [f"desc{YEAR}.gz", f"pa{YEAR}.xml", f"supp{YEAR}.gz"]


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        folder, _, name = self.path.rpartition("/")
        if name not in NAMES:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", len(name) + 100 * (folder == "/cut"))
        self.end_headers()
        self.wfile.write(name.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def url(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_latest_release_is_fetched(medsift_cli, url, tmp_path):
    assert medsift_cli("ontology", "download", "mesh", "--url", url, "-o", tmp_path).status == 0
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: name for name in NAMES}


@pytest.mark.parametrize(("folder", "year", "cause"), [("/cut", YEAR, "cut short"), ("", 2001, "no MeSH for 2001")])
def test_a_failure_leaves_no_file(medsift_cli, url, tmp_path, folder, year, cause):
    outcome = medsift_cli("ontology", "download", "mesh", "--url", url + folder, "--year", year, "-o", tmp_path)
    assert (outcome.status, list(tmp_path.iterdir())) == (1, [])
    assert cause in outcome.err
