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

-- Each promise, stated or found in text.
--   made_at: When it was made.
--   due_at: Its deadline.
--   priority: Higher comes first.
--   status: open, blocked, fulfilled, cancelled, or withdrawn when its words were retracted or edited out.
--   overdue: Whether it is open or blocked, and past its deadline.
--   imported: Whether it was past its deadline already when it arrived.
--   found_in: The message or note that it was found in; null if it was stated.
--   resolution: The record that gave it its status.
CREATE VIEW commitments AS
WITH RECURSIVE spoken AS (
    SELECT *, if(is_derived, needs_all[1], NULL) AS found_in FROM items WHERE kind IN ('commitment', 'resolve')
), versions(origin_id, id, depth) AS (
    SELECT DISTINCT found_in, found_in, 0 FROM spoken WHERE found_in IS NOT NULL
    UNION ALL
    SELECT v.origin_id, n.id, v.depth + 1 FROM versions v JOIN items n ON n.replaces = v.id WHERE v.depth < 1000
), latest AS (
    SELECT v.origin_id, arg_max(i.text, (v.depth, i.seq)) AS text FROM versions v JOIN items i USING (id)
    WHERE v.depth > 0 GROUP BY ALL
), standing AS (
    SELECT s.*, coalesce(
        if(s.found_in IS NULL OR own.standing = 'retracted' OR s.id IN (SELECT replaces FROM items WHERE replaces IS NOT NULL),
            own.standing IS NOT NULL,
            said.standing = 'retracted' OR NOT contains(l.text, coalesce(s.body->>'quote', s.text))), false) AS gone
    FROM spoken s LEFT JOIN withdrawn own ON own.id = s.id LEFT JOIN withdrawn said ON said.id = s.found_in
    LEFT JOIN latest l ON l.origin_id = s.found_in
), resolutions AS (
    SELECT target, id, body->>'status' AS status FROM standing WHERE kind = 'resolve' AND NOT gone
    QUALIFY row_number() OVER (PARTITION BY target ORDER BY is_derived, occurred_at DESC, seq DESC) = 1
), promises AS (
    SELECT c.id, c.text, c.actor, c.context, c.occurred_at AS made_at, (c.body->>'due_at')::TIMESTAMPTZ AS due_at,
        coalesce((c.body->>'priority')::INTEGER, 0) AS priority,
        if(c.gone, 'withdrawn', coalesce(r.status, 'open')) AS status, c.found_in, r.id AS resolution,
        coalesce((c.body->>'received_at')::TIMESTAMPTZ, c.received_at) AS arrived_at
    FROM standing c LEFT JOIN resolutions r ON r.target = c.id WHERE c.kind = 'commitment'
)
SELECT * EXCLUDE (arrived_at), coalesce(status IN ('open', 'blocked') AND due_at < clock(), false) AS overdue,
    coalesce(due_at < arrived_at, false) AS imported
FROM promises;

-- Each lease taken on a task.
--   task: The task.
--   token: Its fencing token, which rises with each lease on the task.
--   holder: The worker or cycle that took it.
--   taken_at: When.
--   expires_at: When another may take it over, after any renewals.
--   status: held, expired, done or failed.
--   result: What the holder reported.
--   error: Why it failed.
CREATE VIEW leases AS
WITH taken AS (
    SELECT target AS task, (body->>'token')::INTEGER AS token, arg_min(actor, seq) AS holder,
        arg_min(principal, seq) AS principal, arg_min(occurred_at, seq) AS taken_at, min(seq) AS seq,
        arg_max((body->>'expires_at')::TIMESTAMPTZ, seq) AS expires_at
    FROM events WHERE kind = 'lease' GROUP BY ALL
)
SELECT t.*, coalesce(r.body->>'status',
        if(t.expires_at > clock() AND t.token = max(t.token) OVER (PARTITION BY t.task), 'held', 'expired')) AS status,
    r.body->>'result' AS result, r.body->>'error' AS error
FROM taken t
LEFT JOIN events r ON r.kind = 'task_result' AND r.target = t.task AND (r.body->>'token')::INTEGER = t.token;

-- Each task, left by the agent or by a stage.
--   action: What is to be done.
--   priority: Higher is claimed first, then older.
--   created_at: When it was left.
--   status: waiting, leased, parked or done.
--   failures: Failed and expired leases since it was last retried.
--   result: What its worker reported, or the decision of its review.
--   error: Why its last lease failed, unless it is done.
CREATE VIEW tasks AS
WITH retried AS (
    SELECT target AS task, max(seq) AS seq FROM events WHERE kind = 'task_retry' GROUP BY ALL
), worked AS (
    SELECT l.task, bool_or(l.status = 'done') AS done, bool_or(l.status = 'held') AS held, max(l.result) AS result,
        count(*) FILTER (l.status IN ('failed', 'expired') AND l.seq > coalesce(r.seq, 0)) AS failures,
        arg_max(coalesce(l.error, 'the lease expired'), l.token) FILTER (l.status IN ('failed', 'expired')) AS error
    FROM leases l LEFT JOIN retried r USING (task) GROUP BY ALL
), reviewed AS (
    SELECT target AS task, arg_min(body->>'decision', seq) AS decision FROM items WHERE kind = 'review' GROUP BY ALL
)
SELECT t.id, t.body->>'action' AS action, t.target, t.text, coalesce((t.body->>'priority')::INTEGER, 0) AS priority,
    t.occurred_at AS created_at,
    CASE WHEN w.done OR r.task IS NOT NULL THEN 'done' WHEN w.held THEN 'leased'
        WHEN w.failures >= coalesce(
            (SELECT arg_max((policy->>'$.tasks.max_attempts')::INTEGER, version) FROM policies), 3
        ) THEN 'parked' ELSE 'waiting' END AS status,
    coalesce(w.failures, 0) AS failures, coalesce(w.result, r.decision) AS result,
    if(w.done OR r.task IS NOT NULL, NULL, w.error) AS error
FROM items t LEFT JOIN worked w ON w.task = t.id LEFT JOIN reviewed r ON r.task = t.id
WHERE t.kind = 'task';

-- Each time that a decision used a memory, with each graded attempt that followed from the decision.
--   memory: The item that was used.
--   decision: The decision that used it.
--   used_at: When.
--   attempt: An attempt that acted on the decision; null until one is graded.
--   status: That attempt's graded outcome.
--   reward: 1 for a success, 0.5 for a partial one, 0 for a failure; null if the outcome says nothing.
CREATE VIEW uses AS
WITH credits AS (
    SELECT * FROM items WHERE kind = 'credit' QUALIFY seq = max(seq) OVER (PARTITION BY key, target)
)
SELECT u.target AS memory, u.body->>'decision' AS decision, u.occurred_at AS used_at, c.key AS attempt,
    c.body->>'status' AS status, (c.body->>'reward')::DOUBLE AS reward
FROM items u LEFT JOIN credits c ON c.target = u.target AND (c.body->>'decision') = (u.body->>'decision')
WHERE u.kind = 'use';

-- What the webhook was or is to be told. The id is the idempotency key.
--   type: watch.fired, commitment.overdue or commitments.imported_overdue.
--   queued_at: The clock of the cycle that queued it.
--   status: waiting, failed (and to be tried again), delivered, or dropped when nothing was left to tell.
--   attempts: How often it was tried.
--   error: Why the last attempt failed.
CREATE VIEW outbox AS
SELECT n.id, n.key AS type, n.occurred_at AS queued_at, coalesce(arg_max(d.key, d.seq), 'waiting') AS status,
    count(d.id) AS attempts, arg_max_null(d.body->>'error', d.seq) AS error
FROM derived n LEFT JOIN derived d ON d.kind = 'delivery' AND d.target = n.id
WHERE n.kind = 'notice' GROUP BY ALL;

-- Each item that has been moved on the retention ladder, where it now stands.
--   tier: active (restored), archived or tombstoned.
--   since: When it was moved there.
--   by_policy: Whether a cycle moved it.
CREATE VIEW retention AS
SELECT target AS id, coalesce(body->>'tier', 'archived') AS tier,
    coalesce((body->>'at')::TIMESTAMPTZ, occurred_at) AS since, is_derived AS by_policy
FROM items WHERE kind = 'archive'
QUALIFY row_number() OVER (
    PARTITION BY target ORDER BY if(is_derived, coalesce((body->>'after')::BIGINT, 0), seq) DESC, is_derived DESC, seq DESC
) = 1;

-- The items that are held.
--   reason: Why.
--   since: When the hold was placed.
CREATE VIEW holds AS
SELECT target AS id, body->>'reason' AS reason, received_at AS since, principal
FROM events WHERE kind IN ('hold', 'release')
QUALIFY seq = max(seq) OVER (PARTITION BY target) AND kind = 'hold';

-- Each erasure that was ordered.
--   ordered_at: When.
--   erased: How many rows it replaced.
--   status: completed, partial, or interrupted before its check.
--   remaining: What the last check found.
CREATE VIEW erasures AS
SELECT o.id, o.received_at AS ordered_at, o.principal, json_array_length(o.body, '$.rows') AS erased,
    coalesce(r.key, 'interrupted') AS status, r.body->>'$.remaining[*]' AS remaining
FROM events o LEFT JOIN events r ON r.kind = 'erasure_checked' AND r.target = o.id
WHERE o.kind = 'erasure' QUALIFY row_number() OVER (PARTITION BY o.id ORDER BY r.seq DESC) = 1;
