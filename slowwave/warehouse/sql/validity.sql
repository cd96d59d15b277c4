-- Items that no longer stand.
--   standing: retracted or superseded.
CREATE VIEW withdrawn AS
SELECT id, min(standing) AS standing FROM (
    SELECT i.id, 'retracted' AS standing FROM items r JOIN items i ON i.id = r.target
    WHERE r.kind = 'retract' AND r.actor = i.actor
    UNION ALL
    SELECT replaces, 'superseded' FROM items WHERE replaces IS NOT NULL
) GROUP BY id;

-- Whether the basis of each item that has inputs still holds.
--   validity: current, needs_review or unverifiable.
CREATE VIEW validity AS
SELECT i.id, CASE
    WHEN EXISTS (FROM withdrawn w WHERE w.id = i.id OR list_contains(i.needs_all, w.id)) THEN 'needs_review'
    WHEN EXISTS (
        FROM items e WHERE e.kind IN ('message', 'note') AND e.seq > (i.body->>'$.covers.last_event')::BIGINT
        AND e.occurred_at >= (i.body->>'$.covers.from')::TIMESTAMPTZ AND e.occurred_at < (i.body->>'$.covers.until')::TIMESTAMPTZ
    ) THEN 'needs_review'
    ELSE 'current' END AS validity
FROM items i WHERE len(i.needs_all) + len(i.needs_any) > 0;
