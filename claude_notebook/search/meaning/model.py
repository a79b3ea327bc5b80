"""The embedding model: fetched once, then run on this machine alone."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

# Official builds report usage to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from ... import settings
from ...disk import disk
from ...errors import NotebookError
from ...text.strings import LETTER, readable
from ..words import simplify, words_of

Floats = NDArray[np.floating]

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_PIECE = re.compile(rf"[{LETTER}]+|\S")
MOST_TOKENS = 510
# Bytes of words to a token. For MiniLM, English has over 4, German under 3, and Russian 2.
SPELLED, LEGIBLE = 2.5, (3.2, 3.6)
# Models differ in how alike they find texts that have nothing to do with each other.
_UNRELATED = ("Buy milk and eggs", "The train was late", "Quarterly tax return", "My knee hurts")


class Embedding(NamedTuple):
    whole: Floats  # of length 1, as is each token's
    tokens: Floats


class Model:
    def __init__(self, name: str, download: bool = True) -> None:
        weights, tokenizer_file = _locate(name, download)
        with weights.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        tokenizer = tokenizers.Tokenizer.from_file(tokenizer_file)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._frame = self._tokenizer.encode("").ids  # the tokens that open and close any text
        self._unknown = self._ids("\U00013000")[-1]  # No model has a token for a hieroglyph.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Leaves the other cores to the user.
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        probes = np.array([self.embed(text).whole for text in _UNRELATED])
        self.size: int = probes.shape[1]
        self.chance = float((probes @ probes.T)[np.triu_indices(len(probes), 1)].mean())

    def embed(self, text: str) -> Embedding:
        return self._run(self._ids(readable(text)))

    def embed_query(self, text: str) -> tuple[Floats, dict[str, Floats]]:
        """The query as a whole, and the tokens of each of its words."""
        pieces = [(piece, self._ids(piece)) for piece in _PIECE.findall(text)]
        embedding = self._run([token for _, ids in pieces for token in ids])
        by_word: dict[str, Floats] = {}
        at = 0
        for piece, ids in pieces:
            by_word |= dict.fromkeys(words_of(piece).split(), embedding.tokens[at : at + len(ids)])
            at += len(ids)
        return embedding.whole, by_word

    def can_spell(self, text: str) -> bool:
        """False for a script that the model takes letter by letter, or does not know at all."""
        return text.isascii() or self._bytes_per_token(text) > SPELLED

    def legibility(self, text: str) -> float:
        """From 0 to 1. A model cuts a language that it was not trained on into short tokens."""
        low, high = LEGIBLE
        return min(max((self._bytes_per_token(text) - low) / (high - low), 0), 1)

    def _bytes_per_token(self, text: str) -> float:
        words = re.findall(rf"(?:(?![\d_])[{LETTER}])+", text)
        ids = self._ids(" ".join(words))
        known = 1 - ids.count(self._unknown) / len(ids) if ids else 0
        return known * len(simplify("".join(words)).encode()) / max(len(ids), 1)

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _run(self, ids: list[int]) -> Embedding:
        # One text at a time: a quantized model's output depends on the rest of its batch.
        ids = ids[:MOST_TOKENS]
        row = np.array([self._frame[:1] + ids + self._frame[1:]], np.int64)
        known = {"input_ids": row, "attention_mask": np.ones_like(row)}
        feed = {name: known.get(name, np.zeros_like(row)) for name in self._inputs}
        states = self._session.run(None, feed)[0][0]
        return Embedding(_unit(states.mean(axis=0)), _unit(states[1 : 1 + max(len(ids), 1)]))


def _unit(vectors: Any) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)


def _locate(name: str, download: bool) -> tuple[Path, Path]:
    """The weights and the tokenizer of a folder, or of a hub id, downloaded if need be."""
    folder = Path(os.path.expanduser(name))
    if not folder.is_dir() and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        folder = settings.private_folder() / "models" / name.replace("/", "--")
        if not _files(folder) and download:
            _download(name, folder)
    if not (files := _files(folder)):
        raise NotebookError(f"{folder} has no model.onnx and tokenizer.json")
    return files


def _files(folder: Path) -> tuple[Path, Path] | None:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    tokenizer = folder / "tokenizer.json"
    return (weights, tokenizer) if weights and tokenizer.is_file() else None


def _download(name: str, folder: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    disk.make_private(folder)
    hf_hub_download(name, "tokenizer.json", local_dir=folder)
    for weights in _WEIGHTS:
        try:
            hf_hub_download(name, weights, local_dir=folder)
            return
        except EntryNotFoundError:
            continue
