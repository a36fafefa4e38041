"""`medsift serve`, `user` and `audit`."""

import http.client
import io
import json
import os
import signal
import socket
import stat
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from medsift.webui import server
from tests.webui.conftest import PASSWORD


@pytest.fixture
def typed(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.StringIO(f"{text}\n"))


@pytest.mark.parametrize("token", ["", "short"])
def test_serve_prints_its_token_or_takes_one_and_logs_no_query(site, token):
    command = [sys.executable, "-m", "medsift", "serve", site.folder, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"MEDSIFT_TOKEN": token}, **pipes) as process:
        try:
            url, said = process.stdout.readline().split()[-1], process.stdout.readline()
            assert url.startswith("http://127.0.0.1:") and "short" not in said
            bearer = {"Authorization": f"Bearer {token or said.split()[-1]}"}
            for path, headers, status in (
                ("/?q=Zebulon", {}, 401),
                ("/?q=Zebulon", bearer, 200),
                ("/api/search?q=Zebulon+AND+(", bearer, 400),
                ("/api/patient?id=Zebulon", bearer, 404),
                ("/api/search?q=Zebulon", bearer | {"Content-Length": "999999"}, 413),
            ):
                with closing(http.client.HTTPConnection(url.split("/")[2])) as connection:
                    connection.request("GET", path, headers=headers)
                    assert connection.getresponse().status == status
        finally:
            process.send_signal(signal.SIGTERM)
        out, err = process.communicate()
    assert process.returncode == 0
    assert "Zebulon" not in out + err
    assert ("Warning: MEDSIFT_TOKEN" in err) == bool(token)


def test_serve_says_what_is_wrong_in_a_line(site, medsift_cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = medsift_cli("serve", site.folder, "--port", taken.getsockname()[1])
    assert refused.status == 1 and "give another --host or --port" in refused.err
    assert "is not an index" in medsift_cli("serve", tmp_path / "none", "--port", 0).err


def test_users_are_added_confined_changed_and_removed(site, medsift_cli, typed, tmp_path):
    (tmp_path / "study.txt").write_text("P01\n\nP02\n")
    typed(PASSWORD)
    confined = ("--role", "notes", "--patients", tmp_path / "study.txt", "--from", "2023-01-01")
    assert medsift_cli("user", "add", site.folder, "ada", *confined).status == 0
    stored = site.folder / "users.sqlite"
    assert stat.S_IMODE(stored.stat().st_mode) == 0o600
    assert b"scrypt:32768" in stored.read_bytes() and PASSWORD.encode() not in stored.read_bytes()
    assert site.user("ada").get("/api/me").json["counts"]["patients"] == 2

    for change, rights in (
        (("--to", "2024-01-01"), "articles and notes of 2 patients from 2023-01-01 to 2024-01-01"),
        (("--no-study",), "articles and all notes"),
        (("--role", "articles"), "articles only"),
    ):
        medsift_cli("user", "change", site.folder, "ada", *change)
        assert medsift_cli("user", "list", site.folder).out == f"ada\t{rights}\n"
    typed("another long password")
    medsift_cli("user", "password", site.folder, "ada")
    assert site.users.verified("ada", "another long password") and not site.users.verified("ada", PASSWORD)
    medsift_cli("user", "remove", site.folder, "ada")
    assert medsift_cli("user", "list", site.folder).out == ""
    assert len(medsift_cli("audit", site.folder, "--action", "user").out.splitlines()) == 6


def test_mistakes_about_users_get_one_line(site, medsift_cli, typed, tmp_path):
    (tmp_path / "empty.txt").touch()
    for password, arguments, cause in (
        ("short", ("add", "ada"), "10 to 256 characters"),
        (PASSWORD, ("add", "token"), "not 'token'"),
        (PASSWORD, ("add", "ada", "--from", "2023-01-01"), "--role notes"),
        (PASSWORD, ("add", "ada", "--role", "notes", "--patients", tmp_path / "empty.txt"), "names no patient"),
        (PASSWORD, ("remove", "ada"), "there is no user"),
    ):
        typed(password)
        outcome = medsift_cli("user", arguments[0], site.folder, *arguments[1:])
        assert outcome.status and cause in outcome.err and outcome.err.count("\n") == 1
    assert site.users.names() == []


def test_the_audit_trail_has_exports_from_the_web_and_the_command_line(site, owner, medsift_cli, tmp_path):
    owner.get("/api/cohort/export?q=STEMI")
    medsift_cli("cohort", site.folder, "STEMI", "-o", tmp_path / "cohort.csv")
    printed = medsift_cli("audit", site.folder, "--action", "export", "--id", "P01", "--json").out
    command_line, web = (entry["user"] for entry in map(json.loads, printed.splitlines()))
    assert web == "token" != command_line
    assert "token" in medsift_cli("audit", site.folder, "--csv").out


def test_serving_beyond_loopback_says_what_tls_needs(site, medsift_cli, monkeypatch):
    monkeypatch.setattr(server, "is_loopback", lambda listener: False)
    monkeypatch.setattr(server, "create_server", lambda *_: SimpleNamespace(run=lambda: None))
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert "--behind-tls --allow-host" in medsift_cli("serve", site.folder, "--port", 0).err
    assert "Warning" not in medsift_cli("serve", site.folder, "--port", 0, "--behind-tls").err
