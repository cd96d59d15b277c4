-- A name or value without regard to case, width or spacing.
CREATE MACRO name_key(name) AS trim(regexp_replace(replace(replace(lower(translate(nfc_normalize(name),
    '！＂＃＄％＆＇（）＊＋，－．／０１２３４５６７８９：；＜＝＞？＠ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺ［＼］＾＿｀ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ｛｜｝～İ臺',
    '!"#$%&''()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_`abcdefghijklmnopqrstuvwxyz{|}~i台'
)), 'ß', 'ss'), 'ς', 'σ'), '[\s\pZ\x0B\x1C-\x1F\x85\x{200B}]+', ' ', 'g'));

-- The evidence whose quoted words an item restates; null for any other item.
CREATE MACRO extracted_from(body, needs_all) AS
CASE WHEN len(needs_all) = 1 THEN if(json_exists(body, '$.quote'), needs_all[1], NULL) END;

-- Sorts statements by when they were made, whichever arrived first.
CREATE MACRO said_order(id, said_in, occurred_at, time_exact, line, body) AS {
    'made': occurred_at, 'line': if(time_exact, 0, coalesce(line, 0)), 'width': length(coalesce(said_in, id)),
    'said_in': coalesce(said_in, id), 'place': coalesce((body->>'offset')::BIGINT, 0), 'id': id
};

-- Items that were retracted with authority or have a newer version, and what was extracted from them.
--   standing: retracted or superseded.
CREATE VIEW withdrawn_outright AS
WITH directly AS (
    SELECT i.id, 'retracted' AS standing FROM items r JOIN items i ON i.id = r.target
    WHERE r.kind = 'retract' AND (i.is_derived OR i.origin <> 'system') AND (
        r.trusted AND (r.principal <> 'owner' OR r.actor = 'owner')
        OR name_key(r.actor) = name_key(i.actor)
        AND (r.trusted OR r.principal = coalesce(i.body->>'writer', i.principal))
    )
    UNION ALL
    SELECT replaces, 'superseded' FROM items WHERE replaces IS NOT NULL
)
SELECT id, min(standing) AS standing FROM (
    FROM directly
    UNION ALL
    SELECT i.id, d.standing FROM items i JOIN directly d ON d.id = i.needs_all[1]
    WHERE extracted_from(i.body, i.needs_all) IS NOT NULL
) GROUP BY id;

-- Items that no longer stand: those withdrawn outright, and rules that a later rule contradicts.
--   standing: retracted or superseded.
CREATE VIEW withdrawn AS
WITH outright AS MATERIALIZED (
    FROM withdrawn_outright
), positioned AS (
    SELECT c.id, list_sort(c.context) AS context, coalesce(r.body, c.body)->'positions' AS positions,
        said_order(c.id, extracted_from(c.body, c.needs_all), c.occurred_at, c.time_exact, c.position, c.body) AS said
    FROM items c LEFT JOIN (SELECT target, body FROM derived WHERE kind = 'rule_reading') r ON r.target = c.id
    WHERE c.kind = 'constraint' AND c.trusted AND c.id NOT IN (SELECT id FROM outright)
), chosen AS (
    SELECT id, context, said, unnest(map_entries(positions::MAP(VARCHAR, VARCHAR)), recursive := true) FROM positioned
), last_chosen AS (
    SELECT context, key, value, max(said) AS said FROM chosen GROUP BY ALL
)
FROM outright
UNION ALL
SELECT DISTINCT e.id, 'superseded' FROM chosen e JOIN last_chosen l USING (context, key)
-- A choice marked with "~" can be replaced, but replaces nothing.
WHERE l.value NOT LIKE '~%' AND l.value <> regexp_replace(e.value, '^~', '') AND l.said > e.said;

-- Whether the basis of each item that has inputs still holds, through any depth.
--   validity: current; needs_review when an input or the item was withdrawn, evidence came late, or a file that it names is gone; unverifiable for a missing input or a loop.
CREATE VIEW validity AS
WITH RECURSIVE resting AS MATERIALIZED (
    SELECT id, needs_all, needs_any, if(is_derived, body->'covers', NULL) AS covers FROM items
    WHERE (len(needs_all) + len(needs_any) > 0 OR is_derived AND json_exists(body, '$.covers')) AND kind <> 'erased'
), last_arrivals AS (
    SELECT occurred_at, max(seq) AS seq FROM items
    WHERE NOT is_derived AND kind IN ('message', 'note') AND origin IN ('person', 'agent') GROUP BY occurred_at
), shaken AS MATERIALIZED (
    SELECT id FROM withdrawn
    UNION
    SELECT target FROM items WHERE kind = 'file_check' GROUP BY target HAVING arg_max(json_array_length(body, 'missing'), seq) > 0
    UNION
    SELECT s.id FROM (
        SELECT id, (covers->>'from')::TIMESTAMPTZ AS since, (covers->>'until')::TIMESTAMPTZ AS until,
            (covers->>'last_event')::BIGINT AS seen FROM resting WHERE covers IS NOT NULL
    ) s JOIN last_arrivals e ON e.occurred_at >= s.since AND e.occurred_at < s.until WHERE e.seq > s.seen
), edges AS MATERIALIZED (
    -- Levels: 0 current, 1 needs review, 2 unverifiable; null where the input has inputs of its own.
    SELECT e.*, CASE
        WHEN e.input NOT IN (SELECT id FROM items WHERE kind <> 'erased') THEN 2
        WHEN e.input IN (SELECT id FROM shaken) THEN 1
        WHEN e.input NOT IN (SELECT id FROM resting WHERE len(needs_all) + len(needs_any) > 0) THEN 0
    END AS level
    FROM (
        SELECT id, unnest(needs_all) AS input, true AS required FROM resting
        UNION ALL
        SELECT id, unnest(needs_any), false FROM resting
    ) e WHERE e.id NOT IN (SELECT id FROM shaken)
), inner_edges AS MATERIALIZED (
    SELECT id, input, required, level FROM edges WHERE level IS NULL
    UNION ALL
    SELECT id, NULL, required, if(required, max(level), min(level)) FROM edges
    WHERE level IS NOT NULL AND id IN (SELECT id FROM edges WHERE level IS NULL) GROUP BY id, required
), settled(id, level) USING KEY (id) AS (
    -- Everything starts at its worst and improves as its inputs do, so a loop never vouches for itself.
    SELECT id, greatest(max(coalesce(level, 2)) FILTER (required), min(coalesce(level, 2)) FILTER (NOT required))
    FROM edges GROUP BY id
    UNION ALL
    SELECT n.id, n.level FROM (
        SELECT e.id, greatest(
            max(coalesce(e.level, i.level)) FILTER (e.required), min(coalesce(e.level, i.level)) FILTER (NOT e.required)
        ) AS level
        FROM inner_edges e LEFT JOIN recurring.settled i ON i.id = e.input
        WHERE e.id IN (SELECT d.id FROM inner_edges d JOIN settled changed ON changed.id = d.input) GROUP BY e.id
    ) n JOIN recurring.settled before ON before.id = n.id WHERE n.level < before.level
)
SELECT r.id, ['current', 'needs_review', 'unverifiable'][1 + coalesce(s.level, (r.id IN (SELECT id FROM shaken))::INTEGER)] AS validity
FROM resting r LEFT JOIN settled s USING (id);
