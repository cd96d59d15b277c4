-- Each call of a tool, paired with its result.
--   experience: The experience of which it is a step.
--   step: Its place in that experience, from 1.
--   tool: The tool's name.
--   arguments: What the tool was given, with credentials redacted.
--   result: What it returned; the middle of a long result is left out.
--   failed: Whether it reported an error.
--   answered: False when the record holds no result for it.
--   left_out: How many characters of the result were left out.
CREATE VIEW tool_calls AS
SELECT id, target AS experience, conversation, occurred_at, context, (body->>'step')::INTEGER AS step, key AS tool,
    body->'arguments' AS arguments, text AS result, coalesce((body->>'failed')::BOOLEAN, false) AS failed,
    coalesce((body->>'answered')::BOOLEAN, true) AS answered, coalesce((body->>'left_out')::BIGINT, 0) AS left_out,
    source, position
FROM items
WHERE kind = 'tool_call' AND id NOT IN (SELECT replaces FROM items WHERE kind = 'tool_call' AND replaces IS NOT NULL);

-- Each stretch of work with tools: a recorded run, or what followed one prompt.
--   goal: The request that began it.
--   outcome: success, partial, failure, aborted or unknown; null where the record gives none.
--   family: The kind of task, where the record names one.
--   steps: How many tool calls it made.
--   failures: How many of them failed.
--   tools: The tools called, in order.
CREATE VIEW experiences AS
SELECT e.id, e.conversation, e.occurred_at, e.context, e.text AS goal, e.body->>'outcome' AS outcome,
    e.body->>'family' AS family, coalesce(c.steps, 0) AS steps, coalesce(c.failures, 0) AS failures,
    coalesce(c.tools, []) AS tools, e.source, e.position
FROM items e LEFT JOIN (
    SELECT experience, count(*) AS steps, count(*) FILTER (failed) AS failures, list(tool ORDER BY step) AS tools
    FROM tool_calls GROUP BY experience
) c ON c.experience = e.id
WHERE e.kind = 'experience';
