-- Every version of every summary.
--   tier: week for a digest, month for an essential.
--   period: Such as 2026-W14 or 2026-04.
--   version: 1 for the period's first summary, and so on.
--   method: extractive, judged, or amended: a judge's summary that a cycle brought up to date.
--   judge: The principal or teacher that wrote it, unless it is extractive.
--   made_at: When it was made.
--   sources: What it cites or was built from.
--   verified: Whether a teacher found that the sources of each line support it.
CREATE VIEW digest_versions AS
SELECT id, body->>'tier' AS tier, key AS period, text, try_cast(regexp_extract(id, '\d+$') AS INTEGER) AS version,
    body->>'method' AS method, body->>'judge' AS judge, occurred_at AS made_at, needs_all AS sources, seq,
    coalesce(json_contains(body->'checks', '"support"'), false) AS verified
FROM items WHERE kind = 'digest' AND is_derived;

-- The latest summary of each period.
--   tier: week for a digest, month for an essential.
--   period: Such as 2026-W14 or 2026-04.
--   validity: current, needs_review or unverifiable.
--   version: 1 for the period's first summary, and so on.
--   method: extractive, judged, or amended: a judge's summary that a cycle brought up to date.
--   judge: The principal or teacher that wrote it, unless it is extractive.
--   made_at: When it was made.
--   sources: What it cites or was built from.
--   verified: Whether a teacher found that the sources of each line support it.
CREATE VIEW digests AS
SELECT d.id, d.tier, d.period, d.text, coalesce(v.validity, 'current') AS validity, d.version, d.method, d.judge,
    d.made_at, d.sources, d.verified
FROM digest_versions d LEFT JOIN validity v USING (id)
QUALIFY d.seq = max(d.seq) OVER (PARTITION BY d.period);

-- The latest version of each lesson whose words still stand.
--   status: nominated, permanent or rejected.
--   roots: How many conversations or files bear it out.
--   reasons: Why it was nominated: marked, recurring, changed, first or judged.
--   weight: How strong the nomination is.
--   first_seen: The time of its earliest root.
--   last_seen: The time of its latest root.
--   sources: Its evidence; the first is where its words come from.
CREATE VIEW lessons AS
WITH decided AS (
    SELECT regexp_replace(target, '-[^-]*$', '') AS key,
        arg_max(body->>'decision', (NOT is_derived, seq)) AS decision,
        arg_max(body->>'wording', (NOT is_derived, seq)) AS wording
    FROM items WHERE kind IN ('review', 'lesson_decision') AND starts_with(target, 'lesson-') AND (is_derived OR trusted)
    GROUP BY ALL
), latest AS (
    FROM items WHERE kind = 'lesson' AND is_derived QUALIFY seq = max(seq) OVER (PARTITION BY key)
)
SELECT l.id, coalesce(d.wording, l.text) AS text,
    CASE d.decision WHEN 'accept' THEN 'permanent' WHEN 'reject' THEN 'rejected' ELSE 'nominated' END AS status,
    (l.body->>'roots')::INTEGER AS roots, l.body->>'$.reasons[*]' AS reasons, (l.body->>'weight')::DOUBLE AS weight,
    l.context, (l.body->>'first_seen')::TIMESTAMPTZ AS first_seen, (l.body->>'last_seen')::TIMESTAMPTZ AS last_seen,
    l.needs_all || list_filter(l.needs_any, lambda id: id <> l.needs_all[1]) AS sources, l.key
FROM latest l LEFT JOIN decided d USING (key) LEFT JOIN withdrawn w ON w.id = l.needs_all[1]
WHERE l.text <> '' AND l.id NOT IN (SELECT id FROM withdrawn)
    AND (w.id IS NULL OR w.standing = 'superseded' AND d.decision = 'accept');
