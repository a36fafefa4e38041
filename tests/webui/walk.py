"""A request that works for every route, so that tests can walk them all."""

from medsift.webui.app import ROUTES
from tests.webui.conftest import TOKEN

HEART_FAILURE = "MESH:D006333"


def prepare(client, reviewers, note, criteria, cohort="saved"):
    """Makes a mark, a saved cohort, a validation and a judgement, and gives each path's parameters."""
    read = client.get("/api/document", query_string={"id": note}).json
    mention = next(mention for field in read["fields"] if field["name"] == "text" for mention in field["mentions"])
    mark = {"id": note, "start": mention["start"], "end": mention["end"], "verdict": "correct", "comment": cohort}
    sample = {"name": cohort, "cohort": cohort, "reviewers": reviewers, "matching": 1, "not_matching": 1}
    judgement = {"topic": "t1", "id": note, "grade": 2, "q": criteria}
    saving = {"name": cohort, "q": criteria}
    for path, body in (("marks", mark), ("cohorts", saving), ("validations", sample), ("judgements", judgement)):
        made = client.post(f"/api/{path}", json=body)
        assert made.status_code == 200, made.text
    member = client.get("/api/review", query_string={"name": cohort}).json["member"]["id"]
    case = client.get("/api/validation", query_string={"name": cohort}).json["ids"][0]
    return {
        "": {"q": criteria, "name": cohort},
        "/document": {"id": note, "q": criteria, "at": mention["start"]},
        "/patient": {"id": read["document"]["patient_id"]},
        "/concept": {"key": HEART_FAILURE},
        "/refine": {"q": criteria, "chip": HEART_FAILURE},
        "/marks": mark,
        "/review": {"name": cohort, "id": member, "verdict": "include", "comment": cohort},
        "/validations": sample | {"name": "another"},
        "/validations/new": {"name": cohort},
        "/validation": {"name": cohort, "id": case, "verdict": "include"},
        "/judgements": judgement,
        "/login": {"token": TOKEN},
        "/audit": {},
    }


def parameters_for(route, known):
    path = route.path.removeprefix("/api")
    return known[max((start for start in known if f"{path}/".startswith(f"{start}/")), key=len)]


def send(client, route, known):
    parameters = parameters_for(route, known)
    if route.method == "GET":
        return client.get(route.path, query_string=parameters)
    return client.post(route.path, **{"json" if route.path.startswith("/api/") else "data": parameters})


READS = [route for route in ROUTES if route.method == "GET"]
