"""Column-wise passes that spare a heavy week or batch the work of reading every sentence."""

from collections.abc import Sequence

from slowwave.distill import signs
from slowwave.distill.signs import says_nothing, signs_of
from slowwave.model.item import Item

_SIGNS = (
    signs.HASH,
    signs.FIGURES,
    signs.ERROR,
    signs.DECISION,
    signs.SPEECH | signs.ORDER,
    signs.MARK_WORD,
    signs.FIRST,
)
_READ = 2000  # characters of an entry that decide how unusual it is
_SHORT = 80  # a longer entry is not routine as a whole
_REPEATS = 3


def sift(entries: Sequence[Item], most: int) -> tuple[list[Item], dict[str, str]]:
    """About `most` entries: the most unusually worded of those with each sign, then of all.

    Also the sort of routine that each of the others is, if it is any, by id.
    """
    import polars as pl

    texts = [entry.text for entry in entries]
    shown = signs_of(texts, sum(_SIGNS) | signs.ROUTINE)
    frame = pl.DataFrame({"text": texts, "signs": shown}).with_row_index("place")
    word = pl.col("text").str.head(_READ).str.to_lowercase().str.extract_all(r"[a-z]{3,}|\p{Han}{2}").alias("word")
    words = frame.select("place", word).explode("word").drop_nulls()
    # Whole numbers, because a sum of fractions could depend on the order in which threads add them.
    words = words.with_columns(rarity=1_000_000 // pl.len().over("word").cast(pl.Int64))
    unusual = words.group_by("place").agg(unusual=pl.col("rarity").sum() // (pl.len() + 12))
    shape = pl.col("text").str.head(_READ).str.replace_all("[0-9]+", "")
    frame = frame.with_columns(repeat=(pl.len().over(shape) >= _REPEATS) & ~shape.is_first_distinct())
    frame = frame.join(unusual, on="place", how="left").sort("repeat", pl.col("unusual").fill_null(0).neg(), "place")

    kept = {place for place, entry in enumerate(entries) if entry.kind == "note" and entry.text.startswith("# ")}
    kept = set(sorted(kept)[-most // 4 :])
    for sign in _SIGNS:
        kept.update(frame.filter(pl.col("signs") & sign > 0)["place"].head(most // 2))
    kept.update(frame["place"].head(max(most - len(kept), most // 4)))
    routine = {}
    for place, repeat in zip(frame["place"].to_list(), frame["repeat"].to_list(), strict=True):
        if place not in kept and not shown[place] & signs.VERBATIM:
            short = len(texts[place]) <= _SHORT
            if short and shown[place] & signs.ROUTINE:
                routine[entries[place].id] = "checks"
            elif short and says_nothing(texts[place]):
                routine[entries[place].id] = "greetings"
            elif repeat:
                routine[entries[place].id] = "repeats"
    return [entries[place] for place in sorted(kept)], routine
