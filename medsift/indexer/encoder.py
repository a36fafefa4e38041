"""Texts to unit vectors. The default encoder runs on ONNX Runtime; any other goes through sentence-transformers."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from medsift.arrays import Array
from medsift.errors import EncoderError
from medsift.jit import CORES

DEFAULT_MODEL = "all-MiniLM-L6-v2"
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_MOST_PIECES = 256
# No word piece is this long on average, so the tokenizer need not read further.
_MOST_CHARACTERS = 20 * _MOST_PIECES

# Query and passage prompts of families that were trained with them, but do not declare them.
_PROMPTS: dict[str, tuple[str | None, str | None]] = {
    r"(^|[/_-])e5-(small|base|large)(?!.*instruct)": ("query: ", "passage: "),
    r"bge-(small|base|large)-en": ("Represent this sentence for searching relevant passages: ", None),
}


class Encoder(Protocol):
    def encode_query(self, text: str) -> Array: ...

    def encode_passages(self, texts: Sequence[str]) -> Array: ...


def model_name(model: str) -> str:
    """A model as an index records it: a folder by its whole path, so that it is found from anywhere."""
    return str(Path(model).resolve()) if model != DEFAULT_MODEL and Path(model).is_dir() else model


@lru_cache(maxsize=2)
def load_encoder(model: str) -> Encoder:
    if model == DEFAULT_MODEL:
        return OnnxEncoder(_fetch(_WEIGHTS), _fetch(_TOKENIZER))
    folder = Path(model)
    if (folder / _WEIGHTS).is_file() and (folder / _TOKENIZER).is_file():
        return OnnxEncoder(folder / _WEIGHTS, folder / _TOKENIZER)
    if folder.is_absolute() and not folder.is_dir():
        raise EncoderError(f"the model folder {model} is not there; give its new place with medsift index --model")
    return SentenceEncoder(model)


def _fetch(filename: str) -> Path:
    """Downloads a file once. After that, nothing is asked of the network."""
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(_REPOSITORY, filename)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(huggingface_hub.hf_hub_download(_REPOSITORY, filename))
    except Exception as error:  # the hub passes on its HTTP client's errors, whose types vary by release
        raise EncoderError(
            f"the encoder {_REPOSITORY} could not be downloaded from huggingface.co ({type(error).__name__}); copy its"
            f" {_WEIGHTS} and {_TOKENIZER} into a folder and index with --model FOLDER, or index with --no-vectors"
        ) from error


class OnnxEncoder:
    """Mean pooling. One text a call and one thread a call: there is no padding, and no text affects another."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer))
        except Exception as error:  # both raise bare exceptions
            raise EncoderError(f"the encoder in {tokenizer.parent} is damaged; fetch it again") from error
        self._inputs = [given.name for given in self._session.get_inputs()]
        # The file itself pads and cuts at 128.
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_PIECES)

    def encode_query(self, text: str) -> Array:
        pieces = np.array([self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids], np.int64)
        inputs = {"input_ids": pieces, "attention_mask": np.ones_like(pieces), "token_type_ids": np.zeros_like(pieces)}
        pooled: Array = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0].sum(axis=0)
        pooled /= np.linalg.norm(pooled)
        return pooled

    def encode_passages(self, texts: Sequence[str]) -> Array:
        with ThreadPoolExecutor(CORES) as pool:
            return np.stack(list(pool.map(self.encode_query, texts)))


class SentenceEncoder:
    """Any sentence-transformers model, on a GPU where there is one."""

    def __init__(self, model: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise EncoderError(
                f"the model {model} needs the extra 'models': pip install sentence-transformers"
            ) from None
        try:
            try:
                self._model = SentenceTransformer(model, local_files_only=True)
            except OSError:
                self._model = SentenceTransformer(model)
        except (OSError, ValueError) as error:
            raise EncoderError(
                f"the model {model} could not be loaded ({type(error).__name__}); check its name, give a folder that"
                " holds it with --model FOLDER, or index with --no-vectors"
            ) from error
        if self._model.device.type == "cuda":
            self._model.half()
        prompts = [prompts for family, prompts in _PROMPTS.items() if re.search(family, model.lower())]
        self._query_prompt, self._passage_prompt = prompts[0] if prompts else (None, None)

    def encode_query(self, text: str) -> Array:
        vector = self._model.encode_query(
            text, prompt=self._query_prompt, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vector, np.float32)

    def encode_passages(self, texts: Sequence[str]) -> Array:
        vectors = self._model.encode_document(
            list(texts), prompt=self._passage_prompt, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vectors, np.float32)
