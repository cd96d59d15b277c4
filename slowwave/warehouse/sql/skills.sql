-- Each change of a revision's status.
--   revision_digest: The digest of the revision's behaviour.
--   from_status: Its status before.
--   to_status: Its status after.
--   verdict: The evaluation that was committed with the move.
CREATE VIEW skill_moves AS
SELECT id, key AS revision_digest, body->>'from' AS from_status, body->>'to' AS to_status, body->>'verdict' AS verdict,
    occurred_at, seq, cycle
FROM derived WHERE kind = 'move' AND occurred_at <= clock();

-- Every revision of every skill that a cycle has seen.
--   name: The skill's name.
--   revision: What attempts call it: the id that it was declared with, or else its item's.
--   revision_digest: The digest of its behaviour, to which its standing belongs.
--   family: The tasks that it is for, which share one test of success.
--   status: proposed, trialed, adopted or revoked.
--   is_compiled: Whether it was found in experiences rather than declared.
--   is_newest: Whether it is the skill's newest revision.
CREATE VIEW skill_revisions AS
SELECT r.id, r.key AS name, coalesce(r.body->>'declared_as', r.id) AS revision, r.body->>'digest' AS revision_digest,
    r.body->>'family' AS family, coalesce(m.status, 'proposed') AS status,
    (r.body->>'compiled') IS NOT NULL AS is_compiled, r.seq = max(r.seq) OVER (PARTITION BY r.key) AS is_newest,
    r.text, r.body, r.occurred_at, r.seq
FROM derived r
LEFT JOIN (SELECT revision_digest, arg_max(to_status, seq) AS status FROM skill_moves GROUP BY ALL) m
    ON m.revision_digest = (r.body->>'digest')
WHERE r.kind = 'revision' AND r.occurred_at <= clock();

-- Each skill, at its newest revision.
--   name: The skill's name.
--   revision: What attempts call the revision.
--   revision_digest: The digest of its behaviour.
--   family: The tasks that it is for.
--   status: proposed, trialed, adopted or revoked.
--   is_compiled: Whether it was found in experiences rather than declared.
CREATE VIEW skills AS
SELECT * EXCLUDE (is_newest, seq) FROM skill_revisions
WHERE is_newest AND id NOT IN (SELECT replaces FROM derived WHERE kind = 'retirement');

-- Each evaluation of a revision: ids and figures only.
--   trial: The trial that it belongs to.
--   revision_digest: The digest of the revision's behaviour.
--   result: opened, pending, insufficient, adopt or reject; after adoption, keep or demote; withdraw on request; lapse when the adoption's evidence is forgotten or retracted.
--   attempts: Attempts counted, pending ones included.
--   successes: Those that succeeded.
--   pending: Those that still wait for an outcome.
--   treatment_rate: The success rate with the skill, weighted by stratum.
--   baseline_rate: The frozen controls' rate, on the same weights.
--   effect: The first less the second.
--   low: The lower end of the effect's interval.
--   high: Its upper end.
--   p: The one-sided exact p-value.
CREATE VIEW verdicts AS
SELECT id, body->>'trial' AS trial, key AS revision_digest, body->>'result' AS result,
    coalesce(list_sum((body->>'$.grades.*')::INTEGER[]), 0)::INTEGER AS attempts,
    coalesce((body->>'$.grades.success')::INTEGER, 0) AS successes,
    coalesce((body->>'$.grades.pending')::INTEGER, 0) AS pending,
    (body->>'$.comparison.treatment_rate')::DOUBLE AS treatment_rate,
    (body->>'$.comparison.baseline_rate')::DOUBLE AS baseline_rate, (body->>'$.comparison.effect')::DOUBLE AS effect,
    (body->>'$.comparison.low')::DOUBLE AS low, (body->>'$.comparison.high')::DOUBLE AS high,
    (body->>'$.comparison.p')::DOUBLE AS p, occurred_at, seq, cycle
FROM derived WHERE kind = 'verdict' AND occurred_at <= clock();

-- Each trial: what it froze, and its decision or its progress towards one.
--   name: The skill's name; null once it is forgotten.
--   revision: What attempts call the revision.
--   revision_digest: The digest of its behaviour.
--   family: The tasks that it is for.
--   number: 1 for the revision's first trial.
--   opened_at: The clock of the cycle that opened it.
--   result: Its latest verdict's result, monitoring included.
--   quota: The attempts on which it is decided.
--   window_days: How long an attempt waits for its outcome.
--   alpha: The level of its one-sided test.
--   margin: The least effect that it adopts.
--   controls: Attempts in the frozen baseline.
--   baseline_rate: Their success rate.
--   attempts: Attempts enrolled.
--   successes: Those that succeeded.
--   pending: Those that still wait for an outcome.
--   treatment_rate: Their success rate on the frozen weights; null until every stratum has a result.
--   effect: That rate less the baseline's.
--   low: The lower end of the effect's interval, which leaves alpha on either side.
--   high: Its upper end.
--   p: The one-sided exact p-value.
CREATE VIEW trials AS
WITH opened AS (
    SELECT *, list_sum((body->>'$.baseline.*[1]')::INTEGER[])::INTEGER AS controls
    FROM derived WHERE kind = 'trial' AND occurred_at <= clock()
)
SELECT t.id, r.name, r.revision, t.key AS revision_digest, r.family, (t.body->>'number')::INTEGER AS number,
    t.occurred_at AS opened_at, newest.result, (t.body->>'$.rule.quota')::INTEGER AS quota,
    (t.body->>'$.rule.window_days')::DOUBLE AS window_days, (t.body->>'$.rule.alpha')::DOUBLE AS alpha,
    (t.body->>'$.rule.margin')::DOUBLE AS margin, t.controls,
    list_sum((t.body->>'$.baseline.*[0]')::INTEGER[]) / t.controls AS baseline_rate,
    v.attempts, v.successes, v.pending, v.treatment_rate, v.effect, v.low, v.high, v.p, t.policy_version, t.cycle
FROM opened t
LEFT JOIN (SELECT DISTINCT ON (revision_digest) * FROM skill_revisions ORDER BY revision_digest, seq) r
    ON r.revision_digest = t.key
JOIN (SELECT trial, arg_max(result, seq) AS result FROM verdicts GROUP BY ALL) newest ON newest.trial = t.id
JOIN (
    SELECT DISTINCT ON (trial) * FROM verdicts WHERE result NOT IN ('keep', 'demote', 'withdraw', 'lapse') ORDER BY trial, seq DESC
) v ON v.trial = t.id;

-- Every attempt that was registered.
--   family: The kind of task.
--   revision: The revision that it names, if it names one.
--   is_control: Whether it was declared to use no skill.
--   stratum: Its group of like difficulty.
--   environment: Where it was made.
--   decision: The decision that led to it.
--   assigned: hook or chance if slowwave chose its arm; null if the caller did.
--   trial: The revision's latest trial when it was registered. It belongs to no other, and may not count in this one.
CREATE VIEW skill_attempts AS
WITH called AS (
    SELECT unnest([id, revision_digest]) AS revision, revision_digest FROM skill_revisions
    UNION
    SELECT e.id, r.revision_digest FROM events e JOIN skill_revisions r ON e.kind = 'skill' AND e.key = r.name
        AND json_extract_string(e.body, ['family', 'procedure', 'preconditions', 'success', 'recovery'])
            = json_extract_string(r.body, ['family', 'procedure', 'preconditions', 'success', 'recovery'])
), opened AS (
    SELECT t.id, c.revision, (t.body->>'last_event')::BIGINT AS last_event
    FROM derived t JOIN called c ON t.kind = 'trial' AND t.key = c.revision_digest
), made AS (
    SELECT *, body->>'revision' AS revision FROM events WHERE kind = 'attempt' AND occurred_at <= clock()
)
SELECT a.id, a.key AS family, a.revision, (a.body->>'control')::BOOLEAN AS is_control, a.body->>'stratum' AS stratum,
    a.body->>'environment' AS environment, a.body->>'decision' AS decision, a.body->>'assigned' AS assigned,
    t.id AS trial, a.conversation, a.occurred_at, a.seq, a.principal
FROM made a ASOF LEFT JOIN opened t ON a.revision = t.revision AND a.seq > t.last_event;

-- Every outcome that was recorded, whether or not it grades its attempt.
--   attempt: The attempt that it names, if any.
--   family: The kind of task.
--   status: success, partial, failure, aborted or unknown.
--   is_terminal: Whether it is the attempt's final result.
--   verifier: A hash of the command that gave it, or junit for a report read on its own.
--   is_self_report: Whether its principal was no independent observer, or also registered the attempt.
--   trial: The trial that its attempt belongs to.
CREATE VIEW skill_outcomes AS
SELECT o.id, o.target AS attempt, o.key AS family, o.body->>'status' AS status,
    (o.body->>'terminal')::BOOLEAN AS is_terminal, o.body->>'verifier' AS verifier,
    NOT coalesce(g.independent AND list_contains(g.permissions, 'record_outcome'), false)
        OR o.principal IS NOT DISTINCT FROM a.principal AS is_self_report,
    a.trial, o.occurred_at, o.seq, o.principal, o.grant_id
FROM events o LEFT JOIN grants g ON g.id = o.grant_id LEFT JOIN skill_attempts a ON a.id = o.target
WHERE o.kind = 'outcome' AND o.occurred_at <= clock();
