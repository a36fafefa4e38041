"""Diagnosis codes as hospitals write them."""

import re

_SYSTEMS = {"ICD9": "ICD9CM", "ICD10": "ICD10CM", "SNOMED": "SNOMEDCT", "SCT": "SNOMEDCT"}
_WRITTEN = re.compile(
    r"(?:(?P<system>ICD[-_ ]?(?:9|10)|SNOMED|SCT)(?:[-_ ]?(?:CM|CT(?:_US)?|ID))?(?:\s*[:|=/_-]\s*|\s+))?"
    r"(?P<code>[A-Z0-9.]+)"
)
_SHAPES = {
    "SNOMEDCT": re.compile(r"[1-9]\d{5,17}"),
    "ICD9CM": re.compile(r"(?:\d{3}|V\d\d)\.?\d{0,2}|E(?:[89]\d\d|0[0-2]\d|030)\.?\d?"),
    "ICD10CM": re.compile(r"[A-Z]\d[0-9A-Z]\.?[0-9A-Z]{0,4}"),
}
# Dehydration and the electrolyte disorders. ICD-9-CM's E860 to E879 are not complete without one more digit.
_ONLY_ICD10 = re.compile(r"E8[67]\d")
# Personal histories. ICD-10-CM's V10 to V15 are cycling accidents, and are not complete without seven characters.
_ONLY_ICD9 = re.compile(r"V1[0-5]\.?\d{0,2}")


def lookup_keys(written: str) -> list[str]:
    """The code and then its ever broader categories, as undotted CURIEs. None if it could be of two systems."""
    found = _WRITTEN.fullmatch(written.strip().upper())
    if not found:
        return []
    code = found["code"]
    systems = [system for system, shape in _SHAPES.items() if shape.fullmatch(code)]
    if found["system"]:
        systems = [system for system in systems if system == _SYSTEMS[re.sub("[-_ ]", "", found["system"])]]
    elif _ONLY_ICD10.fullmatch(code):
        systems = ["ICD10CM"]
    elif _ONLY_ICD9.fullmatch(code):
        systems = ["ICD9CM"]
    if len(systems) != 1:
        return []
    code = code.replace(".", "")
    shortest = len(code) if systems == ["SNOMEDCT"] else 3
    return [f"{systems[0]}:{code[:size]}" for size in range(len(code), shortest - 1, -1)]
