-- The result of each check on each change set.
CREATE TABLE gate_results (
    stage VARCHAR, -- The stage or command that proposed the rows.
    table_name VARCHAR, -- The table that they were for.
    check_name VARCHAR, -- The check.
    severity VARCHAR, -- block or warn.
    status VARCHAR, -- passed, failed, or error when the check itself could not run.
    checked BIGINT, -- Rows checked.
    failed BIGINT -- Rows that failed.
);

-- Rows that the gate refused, with the reason.
CREATE TABLE quarantine (
    id VARCHAR, -- This refusal.
    stage VARCHAR, -- The stage or command that proposed the row.
    table_name VARCHAR, -- The table that it was for.
    item VARCHAR, -- The refused row's id, if it has one.
    check_name VARCHAR, -- The check that refused it.
    reason VARCHAR, -- What was wrong.
    content JSON, -- The whole row.
    refused_at TIMESTAMPTZ -- The clock at the time.
);
