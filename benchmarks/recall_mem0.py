"""Runs mem0 for the recall benchmarks, in a Python of its own: pip install mem0ai==2.2.1 fastembed

`ask_mem0` returns the places of each query's ten texts ("found"), and the seconds of each search ("seconds") and of all
the adds together ("add_seconds"). mem0 stores the texts as they are (infer=False) in an embedded Qdrant, and searches
with MiniLM and BM25 through fastembed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time

MODEL = "Xenova/all-MiniLM-L6-v2"


def ask_mem0(python: str, texts: list[str], queries: list[str]) -> dict:
    from bm25s.stopwords import STOPWORDS_EN_PLUS

    job = json.dumps({"texts": texts, "queries": queries, "stopwords": STOPWORDS_EN_PLUS})
    printed = subprocess.run([python, __file__], input=job, stdout=subprocess.PIPE, text=True, check=True).stdout
    return json.loads(printed.splitlines()[-1])


def run(folder: str, texts: list[str], queries: list[str], stopwords: list[str]) -> dict:
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder, HF_HUB_DISABLE_TELEMETRY="1")
    from fastembed import SparseTextEmbedding, TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from mem0 import Memory

    TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), dim=384)
    memory = Memory.from_config(
        {
            "llm": {"provider": "openai", "config": {"api_key": "never-called"}},
            "embedder": {"provider": "fastembed", "config": {"model": MODEL, "embedding_dims": 384}},
            "vector_store": {"provider": "qdrant", "config": {"path": f"{folder}/q", "embedding_model_dims": 384}},
            "history_db_path": f"{folder}/history.db",
        }
    )
    # Its keyword search would download a list of stop words, and switches itself off if it cannot.
    keywords = SparseTextEmbedding("Qdrant/bm25", specific_model_path=folder, stopwords=set(stopwords))
    memory.vector_store._bm25_encoder = keywords
    # mem0 loads its models on first use, which is not to be timed.
    memory.delete(memory.add("warm", user_id="u", infer=False)["results"][0]["id"])
    began = time.perf_counter()
    for place, text in enumerate(texts):
        memory.add(text, user_id="u", metadata={"place": place}, infer=False)
    add_seconds, found, seconds = time.perf_counter() - began, [], []
    for query in queries:
        began = time.perf_counter()
        results = memory.search(query, top_k=60, filters={"user_id": "u"})["results"][:10]
        seconds.append(time.perf_counter() - began)
        found.append([result["metadata"]["place"] for result in results])
    return {"found": found, "seconds": seconds, "add_seconds": add_seconds}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(run(scratch, **json.load(sys.stdin))))
