-- A row when a cycle starts, and one when it ends.
CREATE TABLE cycle_log (
    id VARCHAR, -- The cycle.
    number INTEGER, -- Its place among the space's cycles.
    started_at TIMESTAMPTZ, -- Its clock.
    scope VARCHAR, -- full, or quick for tasks, watches and commitments only.
    status VARCHAR, -- running, completed or failed.
    watermark BIGINT, -- The last event that it could see.
    last_derived BIGINT, -- The last derived item when the row was written.
    pending BIGINT, -- Evidence left to process, with whatever is dated after the clock.
    unfinished BOOLEAN, -- Whether a budget or a failure left work that was due.
    stages JSON, -- Each stage's name, figures and warnings.
    error VARCHAR, -- Why it failed.
    seconds DOUBLE, -- How long it ran.
    flow_run VARCHAR -- The Prefect flow run; null for a direct cycle.
);

-- One row a cycle, in its latest state.
--   number: Its place among the space's cycles.
--   started_at: Its clock.
--   scope: full, or quick for tasks, watches and commitments only.
--   status: running (or interrupted), completed or failed.
--   watermark: The last event that it could see.
--   last_derived: The last derived item at its end.
--   pending: Evidence left to process, with whatever is dated after the clock.
--   unfinished: Whether a budget or a failure left work that was due.
--   stages: Each stage's name, figures and warnings.
--   error: Why it failed.
--   seconds: How long it ran.
--   flow_run: The Prefect flow run; null for a direct cycle.
CREATE VIEW cycles AS
SELECT * EXCLUDE (cycle) FROM cycle_log QUALIFY commit_no = max(commit_no) OVER (PARTITION BY id);
