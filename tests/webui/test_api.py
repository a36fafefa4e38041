"""The JSON API, as a program would use it."""

import csv
import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st
from openapi_spec_validator import validate

from tests.webui.conftest import TOKEN, Site
from tests.webui.walk import READS, parameters_for, prepare


def rows(answer):
    return list(csv.DictReader(io.StringIO(answer.data.decode("utf-8-sig"))))


def test_search_gives_what_the_command_prints(site, owner, medsift_cli):
    for options, query in (((), ""), (("-k", 3, "--unit", "patient", "--explain"), "&k=3&unit=patient&explain=true")):
        printed = medsift_cli("search", site.folder, "heart attack", "--json", *options).out
        assert owner.get(f"/api/search?q=heart attack{query}").json == json.loads(printed)


def test_the_description_is_valid_and_has_every_route(site, owner):
    description = owner.get("/api/openapi.json").json
    validate(description)
    described = {(method.upper(), path) for path, methods in description["paths"].items() for method in methods}
    rules = [rule for rule in site.app.url_map.iter_rules() if rule.rule.startswith("/api/")]
    assert described == {(method, rule.rule) for rule in rules for method in rule.methods - {"HEAD", "OPTIONS"}}
    search = {each["name"]: each["schema"] for each in description["paths"]["/api/search"]["get"]["parameters"]}
    assert search["k"]["maximum"] == 1000 and "lexical" in search["mode"]["enum"]
    assert all(each["summary"] for methods in description["paths"].values() for each in methods.values())


def test_health_needs_no_token(site):
    assert site.client().get("/api/health").json == {"status": "ok"}


def test_a_facet_counts_what_its_filter_finds(owner):
    facets = owner.get("/api/search?q=pain&facets=true").json["facets"]
    assert {facet["name"] for facet in facets} >= {"problems", "drugs", "type", "sex", "age", "date"}
    for value in (facet["values"][0] for facet in facets):
        narrowed = owner.get("/api/search", query_string={"q": "pain", "where": value["where"]})
        assert narrowed.json["total"] == value["count"]


def test_an_export_has_every_match_and_no_related_hit(owner):
    hits = owner.get("/api/search?q=heart attack&k=100").json["hits"]
    matching = [hit["id"] for hit in hits if not hit["related"]]
    assert 3 < len(matching) < len(hits)
    assert [row["id"] for row in rows(owner.get("/api/search/export?q=heart attack"))] == matching
    assert [row["id"] for row in rows(owner.get("/api/search/export?q=heart attack&k=3"))] == matching[:3]


def test_an_incorrect_mark_stops_admitting_the_patient(owner):
    before = owner.get("/api/cohort?q=osteopenia&evidence=true").json
    patient = before["members"][0]["id"]
    while members := [
        each for each in owner.get("/api/cohort?q=osteopenia&evidence=true").json["members"] if each["id"] == patient
    ]:
        item = members[0]["findings"][0]["evidence"][0]
        place = {"id": item["document_id"], **{name: item[name] for name in ("field", "start", "end")}}
        assert owner.post("/api/marks", json=place | {"verdict": "incorrect"}).json["mark"]["reviewer"] == "token"
    assert owner.get("/api/cohort?q=osteopenia").json["total"] == before["total"] - 1
    assert {row["verdict"] for row in rows(owner.get("/api/marks/export"))} == {"incorrect"}
    owner.post("/api/marks", json=place | {"verdict": "clear"})
    assert owner.get("/api/cohort?q=osteopenia").json["total"] == before["total"]


def test_a_review_survives_a_restart(site, owner):
    owner.post("/api/cohorts", json={"name": "high", "include": ["hypertension"], "exclude": ["asthma"]})
    first = owner.get("/api/review?name=high").json["member"]["id"]
    owner.post("/api/review", json={"name": "high", "id": first, "verdict": "unsure", "comment": "=1+1"})
    restarted = Site(site.folder)
    review = restarted.client(TOKEN).get("/api/review?name=high").json
    restarted.views.close()
    assert review["progress"]["unsure"] == 1 and review["member"]["id"] != first
    assert review["decisions"][first]["comment"] == "=1+1"


def test_a_validation_is_blind_until_both_have_finished(site, owner):
    ada, ben = site.user("ada"), site.user("ben")
    site.user("art", "articles")
    matching = ada.post("/api/cohorts", json={"name": "high", "q": "hypertension"}).json["ids"]
    plan = {"name": "v", "cohort": "high", "matching": 2, "not_matching": 2}
    assert ada.post("/api/validations", json=plan | {"reviewers": ["ada", "art"]}).status_code == 400
    assert ada.post("/api/validations", json=plan | {"reviewers": ["ada", "ben"]}).json["size"] == 4
    for client in (ada, ben):
        state = client.get("/api/validation?name=v").json
        assert (state["report"], state["decisions"]) == (None, {})
        assert client.get("/api/validation/export?name=v").status_code == 400
        for id in state["ids"]:
            verdict = {"name": "v", "id": id, "verdict": "include" if id in matching else "exclude"}
            assert owner.post("/api/validation/decide", json=verdict).status_code == 400
            assert client.post("/api/validation/decide", json=verdict).status_code == 200
    report = owner.get("/api/validation?name=v").json["report"]
    assert (report["ppv"]["value"], report["kappa"]) == (1, 1)
    assert len(rows(owner.get("/api/validation/export?name=v"))) == 4


def test_the_audit_trail_says_who_searched_read_and_exported_what(site, owner):
    ada = site.user("ada")
    for path in ("/?q=STEMI", "/document?id=P01-1", "/patient?id=P01", "/api/cohort/export?q=STEMI", "/vocabulary"):
        assert ada.get(path).status_code == 200
    entries = owner.get("/api/audit?user=ada&id=P01").json["entries"][::-1]
    assert [entry["action"] for entry in entries] == ["search", "read", "patient", "export"]
    assert entries[0]["detail"] == "STEMI" and "P01-1" in entries[1]["ids"]


def test_what_cannot_be_audited_is_not_shown(site, owner):
    (site.folder / "review.sqlite").write_text("damaged " * 100)
    answer = owner.get("/api/document?id=P01-1")
    assert answer.status_code == 500 and "Chest pain" not in answer.text


def test_no_value_of_a_parameter_breaks_a_route(site):
    site.user("ben")
    ada = site.user("ada")
    known = prepare(ada, ["ada", "ben"], "P01-1", "hypertension")
    odd = st.sampled_from(["-1", "0", "9" * 30, "true", "\x00", "(", '"', "NOT", "P01", "A01", "MESH:", "a b", "%"])

    @settings(max_examples=200)
    @given(st.sampled_from([route for route in READS if route.parameters]), st.data())
    def check(route, data):
        names = st.sampled_from(sorted(route.parameters.model_fields))
        changes = data.draw(st.dictionaries(names, odd | st.text(max_size=12), min_size=1, max_size=2))
        assert ada.get(route.path, query_string=parameters_for(route, known) | changes).status_code < 500

    check()
