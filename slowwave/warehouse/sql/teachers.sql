-- How each call to a teacher was last scored.
--   call: The call.
--   teacher: Its name in the settings.
--   topic: The kind of question: general, error, code, number, procedure, page, image or speech.
--   template: The prompt that was used: direct, reasoned or plain.
--   score: From 0, wrong, to 1, right.
--   scored_by: agreement, rule, judge, rating, or reply for a call that gave no answer.
CREATE VIEW teacher_scores AS
SELECT target AS "call", key AS teacher, occurred_at, seq, body->>'topic' AS topic, body->>'template' AS template,
    (body->>'score')::DOUBLE AS score, body->>'by' AS scored_by
FROM items WHERE kind = 'assessment' AND key <> ''
QUALIFY row_number() OVER (PARTITION BY target ORDER BY occurred_at DESC, seq DESC) = 1;

-- Every call to a teacher. A reply from the cache is no call.
--   teacher: Its name in the settings.
--   purpose: question for ask and think, which the daily caps hold for; else the work that it served.
--   status: answered, empty, failed, truncated, refused or babble.
--   tokens: Sent and received; estimated where the teacher does not say.
--   seconds: How long it took, retries included.
--   cost: At the prices in the settings.
--   score: From 0, wrong, to 1, right; null if nothing has assessed it.
--   scored_by: agreement, rule, judge, rating or reply.
CREATE VIEW teacher_calls AS
SELECT c.id, c.key AS teacher, c.occurred_at, c.body->>'purpose' AS purpose, c.body->>'status' AS status,
    (c.body->>'tokens')::BIGINT AS tokens, (c.body->>'seconds')::DOUBLE AS seconds, (c.body->>'cost')::DOUBLE AS cost,
    s.score, s.scored_by, c.principal
FROM items c LEFT JOIN teacher_scores s ON s.call = c.id WHERE c.kind = 'teacher_call';

-- Trust in each teacher for each kind of question, which decides who is asked. Each later result on the topic fades a
-- score by 2%.
--   teacher: Its name in the settings.
--   topic: The kind of question.
--   trust: The expected score of its next answer; one half when nothing is known.
--   assessed: How many of its answers were scored.
CREATE VIEW teacher_trust AS
SELECT teacher, topic, (1 + sum(weight * score)) / (2 + sum(weight)) AS trust, count(*) AS assessed
FROM (SELECT *, 0.98 ** (row_number() OVER (PARTITION BY topic ORDER BY seq DESC) - 1) AS weight FROM teacher_scores)
GROUP BY teacher, topic;

-- Each teacher that has been called.
--   name: Its name in the settings.
--   trust: The expected score of its next answer, over all topics; one half when nothing is known.
--   calls: How often it was called.
--   failures: Calls that ended in an error, or in a reply that could not be used.
--   assessed: Calls that were scored.
--   tokens: In all.
--   cost: In all, at the prices in the settings.
--   seconds: The median time of a call.
--   last_called_at: When it was last called.
CREATE VIEW teachers AS
WITH trusted AS (
    SELECT teacher, (1 + sum(weight * score)) / (2 + sum(weight)) AS trust
    FROM (
        SELECT *, 0.98 ** (row_number() OVER (PARTITION BY teacher ORDER BY seq DESC) - 1) AS weight FROM teacher_scores
    ) GROUP BY teacher
)
SELECT teacher AS name, coalesce(any_value(trust), 0.5) AS trust, count(*) AS calls,
    count(*) FILTER (status NOT IN ('answered', 'empty')) AS failures, count(score) AS assessed,
    sum(tokens)::BIGINT AS tokens, sum(cost) AS cost, median(seconds) AS seconds, max(occurred_at) AS last_called_at
FROM teacher_calls LEFT JOIN trusted USING (teacher) GROUP BY teacher;
