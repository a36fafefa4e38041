"""Signing in, sessions, forms from other sites, headers, limits and the log."""

import re

import pytest

from medsift.api.index import Index
from medsift.webui.logs import discreet_logging
from medsift.webui.sessions import IDLE_SECONDS, LONGEST_SECONDS, Sessions
from medsift.webui.users import OWNER
from tests.webui.conftest import PASSWORD, TOKEN


@pytest.fixture
def browser(site):
    """Signed in by the form, and so by a cookie."""
    site.users.add("ada", PASSWORD, "notes")
    client = site.client()
    assert client.post("/login", data={"name": "Ada", "password": PASSWORD}).status_code == 303
    return client


def test_a_stranger_is_asked_to_sign_in_and_then_taken_to_the_page(site):
    client = site.client()
    asked = client.get("/?q=asthma")
    assert (asked.status_code, asked.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert 'name="back" value="/?q=asthma"' in asked.text
    signed = client.post("/login", data={"token": TOKEN, "back": "/?q=asthma"})
    assert signed.location == "/?q=asthma"
    assert re.search("HttpOnly.*SameSite=Lax", signed.headers["Set-Cookie"])
    assert client.get(signed.location).status_code == 200


@pytest.mark.parametrize("back", ["//example.invalid", "https://example.invalid", "/\\example.invalid", "/\t/x", ""])
def test_a_form_never_leads_to_another_site(site, back):
    assert site.client().post("/login", data={"token": TOKEN, "back": back}).location == "/"


def test_a_wrong_token_is_refused(site):
    for token in ("wrong", TOKEN[:-1], "é", "a=b"):
        assert site.client(token).get("/api/search?q=pain").status_code == 401
    assert site.client().get(f"/api/search?q=pain&token={TOKEN}").status_code == 401


def test_the_host_is_checked(owner):
    for host, status in (("localhost:8000", 200), ("127.0.0.1", 200), ("[::1]:80", 200), ("example.invalid", 400)):
        for path in ("/api/health", "/", "/static/base.css"):
            with owner.get(path, headers={"Host": host}) as answer:
                assert answer.status_code == status


def test_a_form_needs_the_sessions_csrf_token(browser):
    csrf = re.search(r'name="csrf" value="([^"]+)"', browser.get("/").text)[1]
    assert browser.post("/history/clear").status_code == 403
    assert browser.post("/history/clear", data={"csrf": "é"}).status_code == 403
    assert browser.post("/api/history/clear", json={}).status_code == 403
    assert browser.post("/history/clear", data={"csrf": csrf}).status_code == 303
    assert browser.post("/logout", data={"csrf": csrf}).status_code == 303
    assert browser.get("/").status_code == 401


def test_another_site_may_only_link_to_a_page(site, browser):
    other_port = {"Sec-Fetch-Site": "same-site"}
    assert browser.get("/api/search?q=pain", headers=other_port | {"Sec-Fetch-Dest": "script"}).status_code == 403
    assert browser.get("/?q=pain", headers=other_port | {"Sec-Fetch-Dest": "document"}).status_code == 200
    for headers in (other_port, {"Origin": "http://localhost:1"}, {"Origin": "null"}):
        assert site.client().post("/login", data={"token": TOKEN}, headers=headers).status_code == 403


def test_no_page_is_cached_and_none_may_load_from_elsewhere(site, owner):
    for client, path in ((owner, "/patient?id=P01"), (owner, "/api/marks/export"), (owner, "/x"), (site.client(), "/")):
        headers = client.get(path).headers
        assert headers["Cache-Control"] == "no-store"
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert not re.search(r"unsafe|\*|https?:", headers["Content-Security-Policy"])


def test_over_tls_the_cookie_is_secure(site):
    headers = site.client().post("/login", data={"token": TOKEN}, base_url="https://localhost").headers
    assert re.match("__Host-.*; Secure", headers["Set-Cookie"])
    assert "Strict-Transport-Security" in headers


def test_failed_logins_are_throttled_and_audited(site, owner):
    site.user("ada")

    def attempt(name, password):
        return site.client().post("/api/login", json={"name": name, "password": password})

    assert [attempt("ada", "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    refused = attempt("ada", PASSWORD)
    assert refused.status_code == 429 and 0 < int(refused.headers["Retry-After"]) <= 300
    assert attempt("a password in the wrong box", "wrong").json == {"error": "That name or password is wrong."}
    assert site.user("ben").get("/api/me").json["name"] == "ben"
    failed = owner.get("/api/audit?action=login-failed").json["entries"]
    assert [entry["user"] for entry in failed] == ["(unknown)", *["ada"] * 5]


def test_wrong_tokens_are_throttled_and_right_ones_are_not(site, owner):
    assert {owner.get("/api/me").status_code for _ in range(40)} == {200}
    assert [site.client("wrong").get("/api/me").status_code for _ in range(31)] == [401] * 30 + [429]


def test_sessions_and_throttles_run_out(site):
    now = [0.0]
    sessions = Sessions(site.users, TOKEN, lambda: now[0])
    idle, busy = sessions.begin(OWNER), sessions.begin(OWNER)
    site.users.add("ada", PASSWORD, "notes")
    assert not any(sessions.by_password("ada", "wrong", "here") for _ in range(5))
    while now[0] < LONGEST_SECONDS:
        assert sessions.find(busy)
        now[0] += IDLE_SECONDS - 1
        if now[0] > IDLE_SECONDS:
            assert not sessions.find(idle)
    assert not sessions.find(busy)
    assert sessions.by_password("ada", PASSWORD, "here")


def test_changing_or_removing_a_user_ends_their_sessions(site):
    changes = (
        lambda: site.users.set_password("ada", PASSWORD),
        lambda: site.users.set_rights("ada", "articles", None),
        lambda: site.users.remove("ada"),
        lambda: (site.users.remove("ada"), site.users.add("ada", PASSWORD, "notes")),
    )
    bystander = site.user("ben")
    for change in changes:
        client = site.user("ada")
        assert client.get("/api/me").status_code == 200
        change()
        assert client.get("/api/me").status_code == 401
    assert bystander.get("/api/me").status_code == 200


def test_limits_are_enforced(owner):
    for path in ("/api/search?q=a&k=1001", "/api/search?q=a&k=0", "/?q=a&k=101", "/api/search?q=a&offset=10001"):
        assert owner.get(path).status_code == 400
    assert owner.get("/api/search?q=pain&k=1000&offset=10000").json["hits"] == []
    assert owner.get("/api/search?q=a&k=ten").json["error"].startswith("k: ")
    assert owner.get("/api/search", query_string={"q": "a" * 10_001}).status_code == 400
    assert owner.get("/api/search", query_string={"q": "a" * 70_000}).status_code == 414
    assert owner.post("/api/cohorts", json={"name": "a" * 70_000}).status_code == 413
    for body in ("", "[]", "{", '{"name": 1}', "[" * 10_000):
        assert owner.post("/api/cohorts", data=body, content_type="application/json").status_code == 400


def test_a_traceback_quotes_neither_the_query_nor_the_error(owner, monkeypatch, capsys):
    def fail(self, query, *_, **__):
        raise KeyError(query) from ValueError(query)

    monkeypatch.setattr(Index, "search", fail)
    with discreet_logging():
        answers = [owner.get(f"{path}?q=Zebulon") for path in ("/", "/api/search")]
    log = capsys.readouterr().err
    assert [answer.status_code for answer in answers] == [500, 500]
    assert "KeyError" in log and "in fail" in log
    assert "Zebulon" not in log + answers[0].text + answers[1].text
