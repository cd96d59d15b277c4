-- The evidence whose kind or words make it matter more than most. All other evidence has a salience of 0.5.
CREATE TABLE salience (
    id VARCHAR, -- The item.
    salience DOUBLE, -- From 0.5 to 1, before firsts and surprises that a cycle noticed.
    reasons VARCHAR[] -- Any of correction, decision, failure, surprise and first.
);

-- How each arming of a watch ended.
--   watch_id: The watch.
--   generation: Which arming of it, from 1.
--   status: fired, expired or disarmed.
--   settled_at: The clock of the cycle that ended it.
--   event: The matching event, if there was one.
CREATE VIEW watch_results AS
SELECT id, target AS watch_id, (body->>'generation')::INTEGER AS generation, body->>'status' AS status,
    occurred_at AS settled_at, body->>'event' AS event
FROM items WHERE kind = 'watch_result' AND is_derived;

-- Each firing of a watch: at most one an arming.
--   watch_id: The watch.
--   generation: Which arming of it, from 1.
--   fired_at: The clock of the cycle that fired it.
--   event: The matching event; null for a silence.
CREATE VIEW watch_firings AS
SELECT id, watch_id, generation, settled_at AS fired_at, event FROM watch_results WHERE status = 'fired';

-- Each watch, in its latest generation.
--   kind: delta or silence.
--   match: What an event must have.
--   generation: How many times it has been armed.
--   armed_at: When it was last armed.
--   due_at: Its deadline.
--   status: armed, fired, expired or disarmed.
--   settled_at: The clock of the cycle that ended this arming.
--   event: The matching event, if there was one.
--   acknowledged: Whether it fired and was then resolved.
CREATE VIEW watches AS
WITH armings AS (
    SELECT if(kind = 'watch', id, target) AS watch_id, coalesce((body->>'generation')::INTEGER, 1) AS generation,
        occurred_at AS armed_at, seq, (body->>'due_at')::TIMESTAMPTZ AS due_at
    FROM items WHERE kind IN ('watch', 'rearm')
    QUALIFY generation = max(generation) OVER (PARTITION BY watch_id)
), resolved AS (
    SELECT DISTINCT a.watch_id FROM armings a JOIN items r ON r.target = a.watch_id
    WHERE r.kind = 'resolve' AND (r.body->>'status') <> 'blocked' AND (r.occurred_at, r.seq) > (a.armed_at, a.seq)
)
SELECT w.id, w.body->>'kind' AS kind, w.body->'match' AS match, w.context, a.generation, a.armed_at, a.due_at,
    coalesce(s.status, if(r.watch_id IS NULL, 'armed', 'disarmed')) AS status, s.settled_at, s.event,
    coalesce(s.status = 'fired', false) AND r.watch_id IS NOT NULL AS acknowledged
FROM items w JOIN armings a ON a.watch_id = w.id
LEFT JOIN watch_results s ON s.watch_id = w.id AND s.generation = a.generation
LEFT JOIN resolved r ON r.watch_id = w.id
WHERE w.kind = 'watch';
