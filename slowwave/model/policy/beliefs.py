from pydantic import Field

from slowwave.model.report import Strict


class Beliefs(Strict):
    one_value: list[str] = Field(
        ["name", "lives_in", "works_at", "timezone"],
        description="Predicates that hold one value at a time. All others hold many.",
    )
    precedence: list[str] = Field(
        [], description="Actors whose word settles a disagreement, the highest first. Unlisted actors come last."
    )
    precedence_for: dict[str, list[str]] = Field(
        {}, description="For a predicate, a list of actors that takes the place of `precedence`."
    )
    owners: list[str] = Field(
        [], description='Actors, beside "owner", who are the owner: what they instruct becomes a standing rule.'
    )
    strong_keys: list[str] = Field(
        ["email", "external_id"], description="Predicates whose value identifies one entity, and so may merge two."
    )
    merge_on_strong_keys: bool = Field(
        True, description="Merge entities that trusted claims give one strong key. If false, only suggest it."
    )
