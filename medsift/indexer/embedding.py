"""Fills in the vectors that an index lacks, committing as it goes so that an interrupted run loses little."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

import numpy as np

from medsift.annotator.annotations import CLAUSE_START, Annotations
from medsift.annotator.annotator import Annotator
from medsift.arrays import Array
from medsift.corpora.document import KINDS, Document, Kind
from medsift.indexer.analysis import annotate_documents
from medsift.indexer.encoder import Encoder
from medsift.indexer.fields import UNAFFIRMED_CONCEPT, UNAFFIRMED_WORD
from medsift.indexer.folder import new_file, sweep
from medsift.indexer.forward import FIELDS
from medsift.indexer.merging import MOST_MASKED, plan_merges
from medsift.indexer.passages import passages
from medsift.indexer.shard import Embedded, Shard, quantise, write_shard
from medsift.indexer.snapshot import Snapshot
from medsift.indexer.store import Store
from medsift.text.keys import string_keys

# About ten seconds of work for two cores.
CHUNK_TOKENS = 300_000
_DOCUMENT_TOKENS = 20
_SHARD_PASSAGES = 250_000


def add_vectors(store: Store, model: str, encoder: Encoder, on_progress: Callable[[int, int], object]) -> int:
    """Returns how many documents were given vectors. Those of another model are dropped first."""
    if store.settings().get("model") != model:
        with store.transaction():
            for path, _ in store.files("vectors"):
                store.drop_file(path)
            store.set("model", model)
    dimensions, done = len(encoder.encode_query("")), 0
    with closing(Snapshot(store.folder)) as snapshot:
        missing = snapshot.without_vectors()
        for kind in KINDS:
            shards = [shard for shard in snapshot.shards if shard.kind == kind]
            chunks, new = [*_chunks(snapshot, missing[snapshot.is_note[missing] == (kind == "note")])], 0
            for numbers in chunks:
                on_progress(done, len(missing))
                texts = _passages_of(snapshot.documents(numbers), snapshot.annotator)
                keys, vectors = _encode([text for own in texts for text in own], encoder, shards, dimensions)
                embedded = Embedded(snapshot.facts["serial"][numbers], np.array(list(map(len, texts))), keys, vectors)
                new += len(keys)
                with store.transaction():
                    shards.append(_write(store, [embedded], kind))
                    merge_shards(store, snapshot, shards, new if numbers is chunks[-1] else 0)
                sweep(store)
                done += len(numbers)
                on_progress(done, len(missing))
    return done


def _chunks(snapshot: Snapshot, numbers: Array) -> Iterator[Array]:
    if len(numbers):
        sizes = np.concatenate([np.diff(segment.document_tokens) for segment in snapshot.segments])[numbers]
        chunk = np.cumsum(sizes + _DOCUMENT_TOKENS) // CHUNK_TOKENS
        yield from np.split(numbers, np.flatnonzero(np.diff(chunk)) + 1)


def _passages_of(documents: Sequence[Document], annotator: Annotator) -> list[list[str]]:
    if documents[0].kind == "article":
        return [passages(document.title, f"{document.abstract}\n\n{document.text}") for document in documents]
    texts = affirmed_texts(annotate_documents(documents, annotator))
    return [passages(texts[at], "\n\n".join(texts[at + 1 : at + 3])) for at in range(0, len(texts), FIELDS)]


def affirmed_texts(found: Annotations) -> list[str]:
    """Each text without what it denies, plans or says of others, since an encoder would take that for a finding.

    A clause goes whole, with its cue, unless it also affirms a concept.
    """
    tokens, mentions = found.tokens, found.mentions
    clause = np.cumsum(found.context & CLAUSE_START > 0)
    unaffirmed = UNAFFIRMED_WORD[found.context]
    dropped = np.zeros(len(tokens) + 1, bool)
    dropped[clause[unaffirmed]] = True
    dropped[clause[mentions["first"][UNAFFIRMED_CONCEPT[mentions["context"]]]]] = True
    dropped[clause[mentions["first"][~UNAFFIRMED_CONCEPT[mentions["context"]] & ~mentions["nested"]]]] = False
    kept = ~unaffirmed & ~dropped[clause]
    texts = []
    for text, first, stop in zip(tokens.texts, tokens.text_tokens, tokens.text_tokens[1:], strict=False):
        edges = np.flatnonzero(np.diff(kept[first:stop], prepend=False, append=False))
        offsets = np.append(tokens.start[first:stop], len(text))[edges].tolist()
        texts.append(" ".join(text[start:end] for start, end in zip(offsets[::2], offsets[1::2], strict=True)))
    return texts


def _encode(texts: list[str], encoder: Encoder, shards: Sequence[Shard], dimensions: int) -> tuple[Array, Array]:
    """Keys and vectors. A passage that the index already holds, as copied-forward text is, is not encoded again."""
    keys = string_keys([text.replace("\0", " ") for text in texts])
    distinct, first, place = np.unique(keys, return_index=True, return_inverse=True)
    vectors, new = np.zeros((len(distinct), dimensions), np.int16), np.ones(len(distinct), bool)
    for shard in shards:
        found = shard.find(distinct)
        vectors[found >= 0] = shard.vectors[found[found >= 0]]
        new &= found < 0
    if new.any():
        vectors[new] = quantise(encoder.encode_passages([texts[at] for at in first[new]]))
    return keys, vectors[place]


def _write(store: Store, parts: Sequence[Embedded], kind: Kind) -> Shard:
    path = new_file(store.folder, "vectors")
    write_shard(path, parts)
    store.add_file(path, "vectors", kind)
    return Shard(path, kind)


def merge_shards(
    store: Store, snapshot: Snapshot, shards: list[Shard], new: int = 0, most_masked: float = MOST_MASKED
) -> None:
    live = [snapshot.numbers_of(shard.serials) >= 0 for shard in shards]
    sizes = [shard.counts + 1 for shard in shards]
    live_sizes = [int(size[wanted].sum()) for size, wanted in zip(sizes, live, strict=True)]
    for plan in plan_merges([int(size.sum()) for size in sizes], live_sizes, _SHARD_PASSAGES, new, most_masked):
        parts = [shards[place].only(live[place]) for place in plan if live[place].any()]
        for place in plan:
            store.drop_file(shards[place].path)
        shards[plan.start : plan.stop] = [_write(store, parts, shards[0].kind)] if parts else []
