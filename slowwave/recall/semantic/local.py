"""Embedders and rerankers that run on this machine."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slowwave.model.extras import missing_extra
from slowwave.recall.semantic.files import ModelError, ModelFiles

Vectors = NDArray[np.float32]
_TOKENS = 256
_MOST_UNKNOWN = 0.15
_UNHEARD_OF = "\U00013080"  # a hieroglyph
_NETWORKS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
    "model.safetensors",
)
# By the names that sentence-transformers gives them.
_POOLINGS: dict[str, Callable[[Any], Any]] = {
    "pooling_mode_cls_token": lambda tokens: tokens[0],
    "pooling_mode_lasttoken": lambda tokens: tokens[-1],
    "pooling_mode_max_tokens": lambda tokens: tokens.max(axis=0),
    "pooling_mode_mean_tokens": lambda tokens: tokens.mean(axis=0),
}


class LocalModel:
    def __init__(self, files: ModelFiles):
        if advice := missing_extra("semantic"):
            raise ModelError(advice)
        from tokenizers import Tokenizer, Truncation

        self._name = files.name
        # The tokenizer comes last, so that a model that has it is whole.
        network, pooling = files.required(*_NETWORKS), files.first("1_Pooling/config.json")
        shape = None if network.suffix == ".onnx" else files.required("config.json")
        vocabulary = files.required("tokenizer.json")
        try:
            self._network = _bert(network, shape) if shape else _onnx(network)
            self._pool = pooling_of(pooling)
            tokenizer = Tokenizer.from_file(str(vocabulary))
            tokenizer.padding, tokenizer.truncation = None, Truncation(_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._unknown = self._tokenizer.encode(_UNHEARD_OF, add_special_tokens=False).ids[-1]
        except Exception as error:  # the libraries raise bare exceptions
            raise ModelError(f"{files.name} cannot be loaded: {error}") from None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A vector for each text, or zeros if the model cannot read it."""
        vectors = []
        for out, read in self._run(texts):
            vector = self._pool(out) if out.ndim == 2 else out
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
                out = self._network(tokens)
                # To an English model, all Chinese is alike: a row of unknown tokens.
                yield out, tokens.ids.count(self._unknown) <= _MOST_UNKNOWN * len(tokens.ids)
            except Exception as error:
                raise ModelError(f"{self._name} failed with {type(error).__name__}") from None


def pooling_of(configuration: Path | None) -> Callable[[Any], Any]:
    """How the model was trained to make one vector of its tokens'. Most that do not say take the mean."""
    chosen = json.loads(configuration.read_bytes()) if configuration else {}
    return _POOLINGS[next(filter(chosen.get, _POOLINGS), "pooling_mode_mean_tokens")]


def _onnx(path: Path) -> Callable[[Any], Any]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    names = [given.name for given in session.get_inputs()]

    def run(tokens: Any) -> Any:
        fed = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        return session.run(None, {name: np.array([fed[name]], dtype=np.int64) for name in names})[0][0]

    return run


def _bert(weights: Path, configuration: Path) -> Callable[[Any], Any]:
    from slowwave.recall.semantic.bert import Bert

    bert = Bert(weights, configuration)
    return lambda tokens: bert(list(tokens.ids))


_loaded: dict[tuple[str, Path, str | None], LocalModel] = {}


def local_model(name: str, home: Path, *, download: bool = False, revision: str | None = None) -> LocalModel:
    if (key := (name, home, revision)) not in _loaded:
        here = ModelFiles(name, home, False, revision)
        try:
            _loaded[key] = LocalModel(ModelFiles(name, home, download, revision))
        except ModelError:
            # A cycle with no network goes on with what an earlier one fetched.
            if not download or missing_extra("semantic") or not here.first("tokenizer.json"):
                raise
            _loaded[key] = LocalModel(here)
    return _loaded[key]
