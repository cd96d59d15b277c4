"""ONNX models on this machine: from a folder, or from the Hugging Face hub on first use."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slowwave.model.errors import SlowwaveError
from slowwave.model.extras import missing_extra

Vectors = NDArray[np.float32]
_TOKENS = 256
_MOST_UNKNOWN = 0.15
_UNHEARD_OF = "\U00013080"  # a hieroglyph
_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


class ModelError(SlowwaveError):
    """A model could not be loaded or run."""


class LocalModel:
    def __init__(self, name: str, home: Path, download: bool):
        if advice := missing_extra("semantic"):
            raise ModelError(advice)
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        network, vocabulary = (_file(name, names, home, download) for names in (_FILES, ("tokenizer.json",)))
        try:
            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.log_severity_level = 4
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            self._session = onnxruntime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(vocabulary))
            tokenizer.padding, tokenizer.truncation = None, Truncation(_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._unknown = self._tokenizer.encode(_UNHEARD_OF, add_special_tokens=False).ids[-1]
        except Exception as error:  # both libraries raise bare exceptions
            raise ModelError(f"{name} cannot be loaded: {error}") from None
        self._name, self._inputs = name, [given.name for given in self._session.get_inputs()]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The mean of each text's tokens, unless the model pools them itself; zeros if it cannot read the text."""
        vectors = []
        for out, read in self._run(texts):
            vector = out.mean(axis=0) if out.ndim == 2 else out
            vectors.append(vector if read else np.zeros_like(vector))
        return np.stack(vectors)

    def judge(self, query: str, texts: Sequence[str]) -> list[float]:
        """A cross-encoder's log odds that each text answers the query."""
        outputs = list(self._run((query, text) for text in texts))
        if any(out.size != 1 for out, _ in outputs):
            raise ModelError(f"{self._name} is not a cross-encoder")
        return [float(out.item()) if all(read for _, read in outputs) else 0.0 for out, _ in outputs]

    def _run(self, inputs: Iterable[str | tuple[str, str]]) -> Iterator[tuple[Any, bool]]:
        # One at a time: a quantised model's result would otherwise depend on the rest of its batch.
        for given in inputs:
            try:
                tokens = self._tokenizer.encode(given)
                fed = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask}
                fed["token_type_ids"] = tokens.type_ids
                out = self._session.run(None, {n: np.array([fed[n]], dtype=np.int64) for n in self._inputs})[0][0]
                # To an English model, all Chinese is alike: a row of unknown tokens.
                yield out, tokens.ids.count(self._unknown) <= _MOST_UNKNOWN * len(tokens.ids)
            except Exception as error:
                raise ModelError(f"{self._name} failed with {type(error).__name__}") from None


_loaded: dict[tuple[str, Path], LocalModel] = {}


def local_model(name: str, home: Path, *, download: bool = False) -> LocalModel:
    if (name, home) not in _loaded:
        _loaded[name, home] = LocalModel(name, home, download)
    return _loaded[name, home]


def _file(model: str, names: Sequence[str], home: Path, download: bool) -> Path:
    """The first of these files that the model has."""
    if (folder := home / Path(model).expanduser()).is_dir():
        if found := next((folder / name for name in names if (folder / name).is_file()), None):
            return found
        raise ModelError(f"{folder} has no {names[-1]}")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache

        for name in names:
            if isinstance(cached := try_to_load_from_cache(model, name), str):
                return Path(cached)
        offered = list_repo_files(model) if download else []
        if wanted := next((name for name in names if name in offered), None):
            return Path(hf_hub_download(model, wanted))
    except Exception as error:
        raise ModelError(
            f"{model} is no folder, and could not be fetched: {str(error).strip().splitlines()[0]}"
        ) from None
    raise ModelError(
        f"{model} has no {names[-1]}" if download else f"{model} is not downloaded yet; a cycle fetches it"
    )
