"""The memory that reading a large export takes: python -m benchmarks.record_memory [NOTES]"""

import base64
import json
import multiprocessing
import resource
import sys
import time

from benchmarks.common import WORK, print_table
from medsift.corpora.reading import read_records

LINES = 4


def line(note, number):
    return f"Note {note}, line {number}. " + "No fever, cough or chest pain. " * 32


def fhir(notes):
    for note in range(notes):
        data = base64.b64encode("".join(line(note, number) for number in range(LINES)).encode()).decode()
        patient = {"reference": f"Patient/{note // 20}"}
        links = {"subject": patient, "context": {"encounter": [{"reference": f"Encounter/{note}"}]}}
        content = [{"attachment": {"contentType": "text/plain; charset=utf-8", "data": data}}]
        yield json.dumps({"resourceType": "DocumentReference", "id": str(note), "content": content} | links) + "\n"
        yield json.dumps({"resourceType": "Encounter", "id": str(note), "subject": patient}) + "\n"


def hl7(notes):
    for note in range(notes):
        yield f"MSH|^~\\&|||||20240325||MDM^T02|{note}|P|2.5\rPID|1||{note // 20}\rTXA|1|PR{'|' * 10}{note}\r"
        yield from (f"OBX|{number}|TX|||{line(note, number)}\r" for number in range(LINES))


def split_table(notes, by_line=False):
    yield "NOTE_ID\tPAT_ID\tLINE\tNOTE_TEXT\n"
    for row in range(notes * LINES):
        note, number = reversed(divmod(row, notes)) if by_line else divmod(row, LINES)
        yield f"{note}\t{note // 20}\t{number}\t{line(note, number)}\n"


def measure(path):
    started = time.process_time()
    count = sum(1 for _ in read_records(path))
    return count, time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main():
    notes = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    exports = {
        "FHIR NDJSON": fhir(notes),
        "HL7 v2": hl7(notes),
        "split notes, sorted by note": split_table(notes),
        "split notes, sorted by line number": split_table(notes, by_line=True),
    }
    WORK.mkdir(parents=True, exist_ok=True)
    path, rows = WORK / "export.txt", []
    for name, pieces in exports.items():
        with path.open("w", newline="") as file:
            file.writelines(pieces)
        with multiprocessing.get_context("spawn").Pool(1) as pool:  # a new process has a peak of its own
            count, seconds, peak = pool.apply(measure, [path])
        rows.append([name, f"{count:,}", path.stat().st_size >> 20, peak >> 10, f"{count / seconds:,.0f}"])
        path.unlink()
    print_table(["Export", "Notes", "File, MB", "Peak memory, MB", "Notes a CPU second"], rows)


if __name__ == "__main__":
    main()
