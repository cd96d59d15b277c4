from pydantic import Field

from slowwave.model.report import Strict


class Semantic(Strict):
    """The [semantic] section."""

    enabled: bool = Field(False, description="Search by meaning too. The next cycle fetches the model, and embeds.")
    model: str = Field(
        "Xenova/all-MiniLM-L6-v2", min_length=1, description="An embedder: a folder, or a name on Hugging Face."
    )
    revision: str | None = Field(
        None, description="The model's commit on Hugging Face. The two tested ones are pinned."
    )
    teacher: str | None = Field(None, description="A teacher whose embeddings are used in place of the model's.")
    reranker: str | None = Field(None, description="An ONNX cross-encoder that reorders the best twenty matches.")
    similarity: float = Field(
        0.45, gt=0, le=1, description="The cosine from which a text is related to a query that shares no word with it."
    )
    query_prefix: str = Field("", description='Put before each query, for models that want one, such as "query: ".')
    passage_prefix: str = Field("", description="Put before each passage likewise.")
