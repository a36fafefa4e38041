"""A running server and a changing index."""

import http.client
import json
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import medsift
from medsift.webui.users import OWNER
from tests.webui.conftest import TOKEN


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_an_update_arrives_under_load_and_no_request_fails(site, owner):
    paths = ["/?q=kuru", "/api/search?q=kuru", "/", "/api/complete?q=hea", "/cohort?q=kuru", "/document?id=P01-1"]
    done = threading.Event()

    def ask(url, path):
        answers = []
        with closing(http.client.HTTPConnection(url.removeprefix("http://"))) as connection:
            while not done.wait(0.02):
                connection.request("GET", path, headers={"Authorization": f"Bearer {TOKEN}"})
                answer = connection.getresponse()
                answers.append((answer.status, answer.read()))
        return answers

    with site.served() as url, ThreadPoolExecutor(len(paths)) as pool:
        clients = [pool.submit(ask, url, path) for path in paths]
        try:
            for count in (1, 2, 3):
                note = {"id": f"new{count}", "patient_id": f"N{count}", "text": "Diagnosed with kuru."}
                medsift.Index.build(site.folder, [note], vectors=False).close()
                eventually(lambda count=count: owner.get("/api/search?q=kuru").json["total"] == count)
        finally:
            done.set()
        answers = [client.result() for client in clients]
    assert all(answers) and {status for each in answers for status, _ in each} == {200}
    totals = [json.loads(body)["total"] for _, body in answers[1]]
    assert totals == sorted(totals) and totals[0] < totals[-1]


def test_an_idle_server_lets_an_erased_patient_leave_the_disk(site, owner, medsift_cli):
    site.user("art", "articles").get("/?q=pain")
    assert "shoveling snow" in owner.get("/api/document?id=P01-1").text
    assert medsift_cli("delete", site.folder, "--patient", "P01").status == 0
    assert not any(b"shoveling snow" in path.read_bytes() for path in site.folder.iterdir())
    assert owner.get("/api/document?id=P01-1").status_code == 404


def test_an_old_view_stays_open_for_its_request_and_no_longer(site, owner):
    with site.views.of(OWNER) as old:
        medsift.Index.build(site.folder, [{"id": "new", "text": "Kuru."}], vectors=False).close()
        eventually(lambda: owner.get("/api/document?id=new").status_code == 200)
        assert old.document("P01-1").patient_id == "P01"
    with pytest.raises((medsift.MedsiftError, sqlite3.Error), match="closed"):
        old.document("P01-1")


def test_health_fails_while_the_index_is_gone_and_then_recovers(site):
    client, away = site.client(), site.folder.with_name("away")
    site.folder.rename(away)
    eventually(lambda: client.get("/api/health").status_code == 503)
    away.rename(site.folder)
    assert client.get("/api/health").status_code == 200
