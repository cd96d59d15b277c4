"""Runs a BERT encoder that is published without an ONNX export. The usual way, PyTorch, is a far larger install."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Array = NDArray[np.float32]


class Bert:
    def __init__(self, weights: Path, configuration: Path):
        self._shape = json.loads(configuration.read_bytes())
        if (self._shape.get("model_type"), self._shape.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError("it has no ONNX export, and is no BERT")
        self._weights = {name.removeprefix("bert."): values for name, values in load_file(weights).items()}

    def __call__(self, ids: list[int]) -> Array:
        """A vector for each token of one text."""
        words, places, types = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        state = self._normalised("embeddings", words[ids] + places[: len(ids)] + types[0])
        for number in range(self._shape["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._dense(f"{layer}.attention.output.dense", self._attention(layer, state))
            state = self._normalised(f"{layer}.attention.output", state + attended)
            inner = _gelu(self._dense(f"{layer}.intermediate.dense", state))
            state = self._normalised(f"{layer}.output", state + self._dense(f"{layer}.output.dense", inner))
        return state

    def _attention(self, layer: str, state: Array) -> Array:
        by_head = (len(state), self._shape["num_attention_heads"], -1)
        query, key, value = (
            self._dense(f"{layer}.attention.self.{name}", state).reshape(by_head).swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True) @ value).swapaxes(0, 1).reshape(state.shape)

    def _dense(self, name: str, state: Array) -> Array:
        return np.asarray(state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"], np.float32)

    def _normalised(self, name: str, state: Array) -> Array:
        spread = np.sqrt(state.var(axis=-1, keepdims=True) + self._shape["layer_norm_eps"])
        scale, shift = self._weights[f"{name}.LayerNorm.weight"], self._weights[f"{name}.LayerNorm.bias"]
        return np.asarray((state - state.mean(axis=-1, keepdims=True)) / spread * scale + shift, np.float32)


def _gelu(x: Array) -> Array:
    """By the usual approximation, since NumPy has no error function."""
    return np.asarray(0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x))), np.float32)
