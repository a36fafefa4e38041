"""Who is served what."""

import datetime
import json
import re

import pytest

import medsift
from medsift.api.values import Study
from medsift.webui.app import ROUTES
from tests.webui.conftest import TOKEN, Site
from tests.webui.walk import HEART_FAILURE, READS, prepare, send

# Written out, so that a new route is for users of notes only until someone decides otherwise.
PUBLIC = {"/login", "/api/login", "/api/health"}
FOR_ARTICLES = {
    *("/", "/refine", "/document", "/history", "/history/clear", "/vocabulary", "/concept", "/judgements", "/logout"),
    *("/api/search", "/api/search/export", "/api/complete", "/api/document", "/api/history", "/api/history/clear"),
    *("/api/vocabulary", "/api/concept", "/api/judgements", "/api/judgements/export", "/api/logout", "/api/me"),
    "/api/openapi.json",
}
FOR_THE_TOKEN = {"/audit", "/api/audit", "/api/audit/export"}
AFTER_BOTH_FINISH = {"/validation/settle", "/api/validation/settle", "/api/validation/export"}
A_PATIENT = re.compile(r"\bP\d\d\b")


@pytest.fixture
def known(site):
    site.user("ben")
    return prepare(site.user("ada"), ["ada", "ben"], "P01-1", "hypertension")


def test_the_walk_leaves_no_route_out(site):
    rules = {(method, rule.rule) for rule in site.app.url_map.iter_rules() for method in rule.methods}
    served = {(method, path) for method, path in rules if method not in ("HEAD", "OPTIONS")}
    assert served == {(route.method, route.path) for route in ROUTES} | {("GET", "/static/<path:filename>")}


def test_every_route_serves_the_right_role_and_no_other(site, known):
    for route in ROUTES:
        # Afresh, since two of the routes sign out.
        clients = {"stranger": site.client(), "articles": site.user("art", "articles"), "notes": site.user("ada")}
        answers = {who: send(client, route, known) for who, client in clients.items()}
        statuses = {who: answer.status_code for who, answer in answers.items()}
        if route.path in PUBLIC:
            assert max(statuses.values()) < 400, route
        else:
            assert statuses["stranger"] == 401, route
            assert (statuses["articles"] == 403) == (route.path not in FOR_ARTICLES), route
            assert (statuses["notes"] == 403) == (route.path in FOR_THE_TOKEN), route
            right = send(site.client(TOKEN), route, known) if route.path in FOR_THE_TOKEN else answers["notes"]
            made_twice = route.path == "/validations"
            assert right.status_code < 400 or route.path in AFTER_BOTH_FINISH or made_twice, (route, right.text)
        for who in ("stranger", "articles"):
            echoed = re.sub(r"id=P\d\d|(&#39;|')P01-1", "", answers[who].get_data().decode(errors="replace"))
            assert not A_PATIENT.search(echoed), (who, route)


QUESTIONS = ["heart failure", "anticoagulants", "metformin AND diabetes", "diaphoresis", "osteoperosis", "sex:female"]


def seen_by(client, document):
    """Every kind of reading, as the bytes that come back."""
    asked = [("/api/me", {}), ("/", {}), ("/api/health", {}), ("/vocabulary", {}), ("/api/judgements", {})]
    asked += [(path, {"key": HEART_FAILURE}) for path in ("/concept", "/api/concept")]
    asked += [(path, {"id": id}) for path in ("/document", "/api/document") for id in (document, "P12-1")]
    asked += [("/api/search", {"like": id}) for id in (document, "P12-1")]
    for q in QUESTIONS:
        asked += [("/api/complete", {"q": q[:4]}), ("/api/vocabulary", {"q": q}), ("/api/search/export", {"q": q})]
        asked += [("/", {"q": q}), ("/api/search", {"q": q, "relevant": document, "unit": "patient"})]
        asked += [("/api/search", {"q": q, "mode": mode, "facets": 1, "explain": 1}) for mode in ("hybrid", "lexical")]
        asked += [("/api/cohort", {"q": q, "evidence": 1})]
    client.post("/api/history/clear", json={})
    answers = ((path, query, client.get(path, query_string=query)) for path, query in asked)
    return [(path, query, answer.status_code, answer.text) for path, query, answer in answers]


def test_adding_notes_changes_no_response_to_a_reader_of_articles(site_of, sample, tmp_path):
    site = site_of(medsift.Index.build(tmp_path / "a.idx", sample / "articles.jsonl"))
    reader = site.user("art", "articles")
    article = reader.get("/api/search?q=heart failure").json["hits"][0]["id"]
    before = seen_by(reader, article)
    assert sum(status == 200 for _, _, status, _ in before) > 45

    medsift.Index.build(site.folder, sample / "notes.jsonl").close()
    restarted = Site(site.folder)
    try:
        restarted.user("ben")
        prepare(restarted.user("ada"), ["ada", "ben"], "P01-1", "hypertension")
        assert seen_by(restarted.user("art"), article) == before
    finally:
        restarted.views.close()


def test_a_confined_user_sees_what_an_index_of_the_study_alone_would_show(site_of, sample, tmp_path):
    study = Study(frozenset({"P01", "P02", "P03"}), datetime.date(2023, 1, 1), datetime.date(2023, 12, 31))
    rows = [json.loads(line) for line in (sample / "notes.jsonl").read_text().splitlines()]
    inside = [row for row in rows if row["patient_id"] in study.patients and row["date"].startswith("2023")]
    assert 0 < len(inside) < sum(row["patient_id"] in study.patients for row in rows)
    answers = []
    for name, notes in (("all", rows), ("study", inside)):
        site = site_of(medsift.Index.build(tmp_path / name, notes))
        client = site.user("ada", study=study)
        timelines = [client.get(f"/api/patient?id={id}").json for id in ("P01", "P02", "P03", "P04")]
        answers.append((seen_by(client, inside[0]["id"]), timelines))
    assert answers[0] == answers[1]


def test_a_confined_user_reads_nothing_that_others_saved(site, known):
    client = site.user("con", study=Study(frozenset({"P12"})))
    for route in READS:
        text = send(client, route, known).get_data().decode(errors="replace")
        assert set(A_PATIENT.findall(re.sub(r"(&#39;|')P\d\d", "", text))) <= {"P12"}, route
    for path in (
        "/api/document?id=P01-1",
        "/api/patient?id=P01",
        "/api/review?name=saved",
        "/api/validation?name=saved",
    ):
        assert client.get(path).status_code == 404
    assert client.post("/api/marks", json=known["/marks"]).status_code == 404
