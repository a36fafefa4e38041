"""PubMed XML against pubmed_parser: the rate by CPU time, and the peak memory as the file grows.

Each reading is a process of its own. The files repeat the sample's articles, gzipped as NLM's are.
"""

import gzip
import json
import re
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.common import DATA, WORK, print_table

SAMPLES = {"baseline of 2018": "pubmedsample18n0001.xml.gz", "efetch, with references": "pubmed_2800_to_2899.xml"}
SIZES = (2_000, 10_000)
ROUNDS = 3


def make(sample: str, count: int) -> Path:
    path = WORK / f"{sample.partition('.')[0]}-{count}.xml.gz"
    if not path.exists():
        saved = (DATA / "formats" / "pubmed-xml" / sample).read_bytes()
        xml = gzip.decompress(saved) if sample.endswith(".gz") else saved
        articles = re.findall(rb"(?s)<PubmedArticle>.*?</PubmedArticle>\s*", xml)
        WORK.mkdir(parents=True, exist_ok=True)
        with gzip.open(partial := path.with_suffix(".part"), "wb", compresslevel=6) as out:
            out.write(xml[: xml.index(b"<PubmedArticle>")])
            out.writelines(articles[number % len(articles)] for number in range(count))
            out.write(b"</PubmedArticleSet>\n")
        partial.rename(path)
    return path


def measure(reader: str, path: str) -> None:
    if reader == "medsift":
        from medsift.corpora.reading import read_records as read
    else:
        from pubmed_parser import parse_medline_xml as read

    start = time.process_time()
    count = sum(1 for _ in read(path))
    seconds = time.process_time() - start
    # Unlike getrusage's, this peak leaves out the parent's.
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    print(json.dumps({"count": count, "rate": count / seconds, "megabytes": peak // 1024}))


def run(reader: str, path: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.readers", reader, str(path)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    rows = []
    for name, sample in SAMPLES.items():
        for count in SIZES:
            path = make(sample, count)
            rounds = [(run("medsift", path), run("pubmed_parser", path)) for _ in range(ROUNDS)]
            ours, theirs = (max(results, key=lambda result: result["rate"]) for results in zip(*rounds, strict=True))
            assert ours["count"] == theirs["count"] == count
            rates = (f"{ours['rate']:,.0f}", f"{theirs['rate']:,.0f}", f"{ours['rate'] / theirs['rate']:.1f}x")
            rows.append((name, f"{count:,}", *rates, ours["megabytes"], theirs["megabytes"]))
    print_table(
        ("Sample", "Articles", "medsift /s", "pubmed_parser /s", "Ratio", "medsift MB", "pubmed_parser MB"), rows
    )


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else main()
