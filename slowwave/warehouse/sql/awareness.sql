-- Every question that the awareness core has raised.
--   gap: contested, contested_fact, unmended_failure, broken_rule, failed_recall, stale_summary, recurring_error, surprise or unexplained_page.
--   topic: The kind of question, by which a teacher is picked.
--   stake: What an answer was worth when it was raised, from 0 to 1.
--   status: open, answered, dismissed, moot if the gap closed by itself, or reopened if it was asked anew.
--   answer: The answer, from a teacher, the world model or a person.
CREATE VIEW questions AS
WITH endings AS (
    SELECT coalesce(replaces, target) AS id,
        arg_max(CASE
            WHEN kind = 'moot' THEN 'moot' WHEN (body->>'decision') = 'reject' THEN 'dismissed' ELSE 'answered'
        END, occurred_at) AS status,
        arg_max(coalesce(body->>'answer', body->>'note'), occurred_at) AS answer
    FROM items WHERE kind = 'review' OR kind IN ('answer', 'moot') AND replaces IS NOT NULL GROUP BY ALL
)
SELECT q.id, q.occurred_at, q.text, q.body->>'gap' AS gap, q.body->>'topic' AS topic,
    (q.body->>'stake')::DOUBLE AS stake,
    if(q.seq < max(q.seq) OVER (PARTITION BY q.key), 'reopened', coalesce(e.status, 'open')) AS status,
    e.answer, q.needs_any
FROM items q LEFT JOIN endings e USING (id) WHERE q.kind = 'question';

-- The frames that led to a question or an action. They are not evidence.
--   mode: respond, think or rest.
--   action: What the core did.
--   about: The item that it attended to, if it was one.
--   focus: The axes of the winning coalition.
--   axes: Each axis's activation.
--   readings: The body at that moment.
--   change: What the input or the result changed in the body.
--   question: The question raised or pursued.
--   teacher: The teacher whose answer was chosen.
--   answer: The id of that answer.
--   result: answered, unknown, failed, spent, referred or stored.
CREATE VIEW frames AS
SELECT id, occurred_at, body->>'mode' AS mode, body->>'action' AS action, key AS about,
    (body->'focus')::VARCHAR[] AS focus, body->'axes' AS axes, body->'self' AS readings, body->'change' AS change,
    target AS question, body->>'teacher' AS teacher, body->>'answer' AS answer, body->>'result' AS result
FROM items WHERE kind = 'frame';

-- Each finished task whose result is known: a recorded run, or an attempt's last outcome.
--   family: The kind of task; unnamed where the record gives none.
--   succeeded: Whether it was a full success.
CREATE VIEW task_results AS
SELECT id, occurred_at, seq, coalesce(body->>'family', 'unnamed') AS family,
    coalesce(body->>'status', body->>'outcome') = 'success' AS succeeded
FROM items
WHERE kind IN ('outcome', 'experience') AND coalesce((body->>'terminal')::BOOLEAN, true)
    AND coalesce(body->>'status', body->>'outcome') IN ('success', 'partial', 'failure')
    AND id NOT IN (SELECT replaces FROM items WHERE kind = 'experience' AND replaces IS NOT NULL)
QUALIFY row_number() OVER (PARTITION BY coalesce(body->>'attempt', target, id) ORDER BY occurred_at DESC, seq DESC) = 1;

-- How well each family of tasks goes, over its latest 100 results.
--   family: The kind of task.
--   results: How many results are counted.
--   successes: How many of them were successes.
--   low: The lower end of the 95% Wilson interval of the success rate.
--   high: Its upper end.
--   examples: The ids of the latest three results.
CREATE VIEW abilities AS
WITH counted AS (
    SELECT family, count(*) AS results, count(*) FILTER (succeeded) AS successes,
        list(id ORDER BY occurred_at DESC, seq DESC)[:3] AS examples
    FROM (FROM task_results QUALIFY row_number() OVER (PARTITION BY family ORDER BY occurred_at DESC, seq DESC) <= 100)
    GROUP BY family
), spread AS (
    SELECT *, 1.96 * sqrt(successes * (results - successes) / results + 0.9604) AS reach FROM counted
)
SELECT family, results, successes, greatest(0, (successes + 1.9208 - reach) / (results + 3.8416)) AS low,
    least(1, (successes + 1.9208 + reach) / (results + 3.8416)) AS high, examples
FROM spread;

-- The key episodes of the agent's story, as the last cycle left it.
--   id: The item that shows it.
--   episode: began, first_project, first_person, first_tool, first_task, first_success, failure, recovery, skill_gained, skill_lost, taught or learned.
--   subject: The project, person, tool, task family, skill or teacher.
--   follows: The id of the episode before it on the same subject: the edges of the graph.
--   run: Of a failure or a recovery, how many failures came in a row.
--   phase: The number of the phase in which it falls.
CREATE VIEW self_episodes AS
SELECT e->>'id' AS id, (e->>'at')::TIMESTAMPTZ AS occurred_at, e->>'type' AS episode, e->>'subject' AS subject,
    e->>'follows' AS follows, (e->>'run')::INTEGER AS run, (e->>'phase')::INTEGER AS phase
FROM (
    SELECT unnest((body->'episodes')::JSON[]) AS e FROM (FROM items WHERE kind = 'self' ORDER BY seq DESC LIMIT 1)
);

-- The phases of that story, divided where the work or its success changed.
--   phase: Its number, from 1.
--   began_at: The start of its first day.
--   ended_at: The start of the next phase; null for the present one.
--   areas: The projects and task families that it was mostly about.
--   results: The tasks finished in it.
--   successes: How many of them were successes.
CREATE VIEW self_phases AS
WITH spans AS (
    SELECT (p->>'number')::INTEGER AS phase, (p->>'began_at')::TIMESTAMPTZ AS began_at,
        lead((p->>'began_at')::TIMESTAMPTZ) OVER (ORDER BY (p->>'number')::INTEGER) AS ended_at,
        (p->'areas')::VARCHAR[] AS areas
    FROM (
        SELECT unnest((body->'phases')::JSON[]) AS p FROM (FROM items WHERE kind = 'self' ORDER BY seq DESC LIMIT 1)
    )
)
SELECT phase, began_at, ended_at, areas, count(r.id) AS results, count(*) FILTER (r.succeeded) AS successes
FROM spans LEFT JOIN task_results r ON r.occurred_at >= began_at AND r.occurred_at < coalesce(ended_at, 'infinity')
GROUP BY ALL;
