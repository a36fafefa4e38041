"""The engines that medsift is measured beside, each set up as its own docs advise. They need the extra `peers`.

Pyserini also needs Java 21 or later.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np

os.environ.setdefault("OPENAI_API_KEY", "unused")  # Pyserini does not import without one

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_WORD = re.compile(r"\w\w+")

Texts = dict[str, str]
Ranking = list[tuple[str, float]]


class Bm25s:
    """With its numba back end. Queries skip `bm25s.tokenize`, whose progress bars cost more than the search."""

    def __init__(self, texts: Texts) -> None:
        import bm25s
        import Stemmer

        self._stemmer, self._stopwords, self._ids = (
            Stemmer.Stemmer("english"),
            set(bm25s.stopwords.STOPWORDS_EN),
            [*texts],
        )
        self._index = bm25s.BM25(k1=1.2, backend="numba")
        self._index.index(
            bm25s.tokenize([*texts.values()], stemmer=self._stemmer, show_progress=False), show_progress=False
        )

    def search(self, query: str, k: int) -> list[str]:
        words = self._stemmer.stemWords([word for word in _WORD.findall(query.lower()) if word not in self._stopwords])
        found = self._index.retrieve([words or [""]], k=k, show_progress=False).documents[0]
        return [self._ids[number] for number in found.tolist()]


class Tantivy:
    """One segment in memory. It is spared the counting of matches and the fetching of ids."""

    def __init__(self, texts: Texts) -> None:
        import tantivy

        schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="english").build()
        self._index = tantivy.Index(schema)
        analyser = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        for step in (tantivy.Filter.lowercase(), tantivy.Filter.stopword("english"), tantivy.Filter.stemmer("english")):
            analyser = analyser.filter(step)
        self._index.register_tokenizer("english", analyser.build())
        writer = self._index.writer(heap_size=1_000_000_000, num_threads=1)
        for text in texts.values():
            writer.add_document(tantivy.Document(text=text))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()
        self._searcher = self._index.searcher()

    def search(self, query: str, k: int) -> list[object]:
        parsed = self._index.parse_query(" ".join(_WORD.findall(query.lower())), ["text"])
        return self._searcher.search(parsed, k, count=False).hits


def pyserini_input(texts: Texts, folder: Path) -> Path:
    """A file for each core, since Pyserini gives each file one thread."""
    folder.mkdir(parents=True, exist_ok=True)
    rows, cores = [json.dumps({"id": id, "contents": text}) for id, text in texts.items()], os.cpu_count() or 1
    for part in range(cores):
        (folder / f"{part}.jsonl").write_text("\n".join(rows[part::cores]) + "\n")
    return folder


def pyserini_index_command(collection: Path, index: Path) -> list[str]:
    """Plain indexing: no positions, no document vectors, no stored text."""
    return [
        *(sys.executable, "-m", "pyserini.index.lucene", "--collection", "JsonCollection"),
        *("--generator", "DefaultLuceneDocumentGenerator", "--threads", str(os.cpu_count())),
        *("--input", str(collection), "--index", str(index)),
    ]


def sentence_transformer():  # type: ignore[no-untyped-def]
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MODEL, device="cpu")


class PyseriniHybrid:
    """Pyserini's BM25 and sentence-transformers over a flat FAISS index, joined by reciprocal rank fusion."""

    def __init__(self, texts: Texts, folder: Path, vectors: np.ndarray | None = None) -> None:
        """What is built is kept in `folder`. `vectors` spares encoding the documents, where only time is measured."""
        import faiss
        from pyserini.search.lucene import LuceneSearcher

        if not (folder / "lucene").exists():
            command = pyserini_index_command(pyserini_input(texts, folder / "input"), folder / "lucene")
            subprocess.run(command, check=True, capture_output=True)
        self._lucene, self._model, self._ids = LuceneSearcher(str(folder / "lucene")), sentence_transformer(), [*texts]
        if vectors is None:
            if not (folder / "vectors.npy").exists():
                np.save(folder / "vectors.npy", self._model.encode([*texts.values()], normalize_embeddings=True))
            vectors = np.load(folder / "vectors.npy")
        self._flat = faiss.IndexFlatIP(vectors.shape[1])
        self._flat.add(vectors)

    def bm25(self, query: str, k: int) -> Ranking:
        return [(hit.docid, hit.score) for hit in self._lucene.search(query, k)]

    def search(self, query: str, k: int) -> Ranking:
        vector = self._model.encode([query], normalize_embeddings=True, show_progress_bar=False)
        dense = [self._ids[number] for number in self._flat.search(vector, k)[1][0] if number >= 0]
        fused: Counter[str] = Counter()
        for ranking in ([id for id, _ in self.bm25(query, k)], dense):
            for rank, id in enumerate(ranking, 1):
                fused[id] += 1 / (60 + rank)
        return fused.most_common(k)
