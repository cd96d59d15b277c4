-- Each project's commands, fixes, handoffs, decisions and causes, as they now stand.
--   kind: command, fix, handoff, finding (a decision or a cause), or remedy (a fix that has worked in one session only).
--   project: The project in which it holds; null for everywhere.
--   status: current; needs_review when its evidence was withdrawn or a file that it names is gone; reversed; retired; or retracted.
--   missing: The files and scripts that it names, and that the repository no longer has.
--   sessions: In how many sessions a command worked, or an error was met.
--   sources: The evidence whose words it holds.
CREATE VIEW playbook AS
WITH entries AS MATERIALIZED (
    SELECT * FROM items WHERE is_derived AND kind IN ('command', 'fix', 'remedy', 'handoff', 'finding')
), checks AS (
    SELECT target, arg_max((body->'missing')::VARCHAR[], seq) AS missing FROM items WHERE kind = 'file_check' GROUP BY target
)
SELECT e.id, e.kind, e.context[1] AS project, e.text,
    CASE
        WHEN later.text = '' THEN 'retired'
        WHEN later.id IS NOT NULL THEN 'reversed'
        WHEN e.id IN (SELECT id FROM withdrawn) THEN 'retracted'
        WHEN v.validity <> 'current' THEN 'needs_review'
        ELSE 'current'
    END AS status,
    coalesce(c.missing, []) AS missing, (e.body->>'sessions')::INTEGER AS sessions, e.occurred_at,
    e.needs_all AS sources, e.body
FROM entries e
LEFT JOIN entries later ON later.replaces = e.id
LEFT JOIN checks c ON c.target = e.id
LEFT JOIN validity v ON v.id = e.id
WHERE e.text <> '' AND (later.id IS NULL OR later.text = '' OR e.kind = 'finding');
