"""Small RF2 releases, written for the tests. The ids that are not SNOMED CT's own begin with 1000."""

from itertools import count

COMMON = "id\teffectiveTime\tactive\tmoduleId\t"
MEMBER = "refsetId\treferencedComponentId"
FILES = {
    "concepts": ("sct2_Concept_{}_{}", "definitionStatusId"),
    "descriptions": ("sct2_Description_{}-en_{}", "conceptId\tlanguageCode\ttypeId\tterm\tcaseSignificanceId"),
    "relationships": (
        "sct2_Relationship_{}_{}",
        "sourceId\tdestinationId\trelationshipGroup\ttypeId\tcharacteristicTypeId\tmodifierId",
    ),
    "languages": ("der2_cRefset_Language{}-en_{}", f"{MEMBER}\tacceptabilityId"),
    "associations": ("der2_cRefset_Association{}_{}", f"{MEMBER}\ttargetComponentId"),
    "members": ("der2_Refset_Simple{}_{}", MEMBER),
}
FULL_NAME, SYNONYM = "900000000000003001", "900000000000013009"
US, GB = "900000000000509007", "900000000000508004"
PREFERRED, ACCEPTABLE = "900000000000548007", "900000000000549004"
IS_A, REPLACED_BY, POSSIBLY = "116680003", "900000000000526001", "900000000000523009"


class Release:
    def __init__(self, date="20250101", namespace="INT"):
        self.date, self.namespace = date, namespace
        self.rows = {kind: [] for kind in FILES}
        self._ids = count(5_000_000 if namespace == "INT" else 6_000_000)

    def row(self, kind, *cells, active=1, date=None, id=None):
        id = id or next(self._ids)
        self.rows[kind].append("\t".join(map(str, (id, date or self.date, active, 900000000000207008, *cells))))
        return id

    def concept(self, id, full_name, *parents, synonyms=(), active=1):
        self.row("concepts", 900000000000074008, id=id, active=active)
        self.describe(id, full_name, FULL_NAME)
        self.describe(id, full_name.rpartition(" (")[0], acceptability=PREFERRED)
        for synonym in synonyms:
            self.describe(id, synonym)
        for parent in parents:
            self.relate(id, parent)

    def describe(self, concept, text, type=SYNONYM, acceptability=ACCEPTABLE, dialect=US, **row):
        id = self.row("descriptions", concept, "en", type, text, 900000000000448009, **row)
        if acceptability:
            self.row("languages", dialect, id, acceptability)
        return id

    def relate(self, source, destination, type=IS_A, **row):
        return self.row("relationships", source, destination, 0, type, 900000000000011006, 900000000000451002, **row)

    def write(self, folder, type="Snapshot"):
        (folder / type).mkdir(parents=True, exist_ok=True)
        for kind, (name, columns) in FILES.items():
            path = folder / type / f"{name.format(type, self.namespace)}_{self.date}.txt"
            path.write_bytes("\r\n".join([COMMON + columns, *self.rows[kind], ""]).encode())
        return folder


def edition(date="20250101"):
    release = Release(date)
    add = release.concept
    add(138875005, "SNOMED CT Concept (SNOMED RT+CTV3)")
    add(404684003, "Clinical finding (finding)", 138875005)
    add(73211009, "Diabetes mellitus (disorder)", 404684003, synonyms=["DM - Diabetes mellitus", "Sugar sickness"])
    add(44054006, "Type 2 diabetes mellitus (disorder)", 73211009)
    add(100001, "Quillon glycopathy (disorder)", 44054006, synonyms=["QG - Quillon glycopathy", "Quillonosis"])
    add(100002, "Borderline glycopathy (disorder)", 73211009)
    add(714628002, "Prediabetes (finding)", 100002, 73211009)
    add(100003, "Zorbic airway trouble (disorder)", 404684003)
    add(195967001, "Asthma (disorder)", 100003, synonyms=["Wheezing"])
    add(100004, "Zorbic glycopathy (disorder)", 100003, 100001)
    add(100005, "Left (qualifier value)", 138875005, synonyms=["Sinistrality"])
    add(100006, "History of asthma (situation)", 138875005)
    add(100007, "Walking (finding)", 404684003, synonyms=["Lives alone", "No wheezing"])
    add(100008, "Aspirin 81 mg tablet (clinical drug)", 138875005)
    add(100009, "Anticoagulant (substance)", 138875005)
    add(100010, "Thinning compound (substance)", 100009)
    add(387458008, "Aspirin (substance)", 100010)
    add(100011, "Quillon ailment (disorder)", active=0)
    add(100012, "Older quillon ailment (disorder)", active=0)
    add(100013, "Vague ailment (disorder)", active=0)
    release.row("associations", REPLACED_BY, 100011, 100001)
    release.row("associations", REPLACED_BY, 100012, 100011)
    release.row("associations", POSSIBLY, 100013, 100001)
    release.row("associations", POSSIBLY, 100013, 100003)
    release.describe(100001, "Abandoned glycopathy", active=0)
    release.describe(100001, "Unaccepted glycopathy", acceptability=None)
    release.describe(100001, "British quillonopathy", acceptability=PREFERRED, dialect=GB)
    release.relate(100002, 100003, active=0)
    release.relate(100002, 100003, type=363698007)
    add(100020, "Audit set (foundation metadata concept)", 138875005)
    for member, active in ((100011, 1), (195967001, 1), (73211009, 0)):
        release.row("members", 100020, member, active=active)
    return release
