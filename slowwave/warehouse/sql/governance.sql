-- Every grant made in this space. A principal's latest one replaces the others.
--   name: The principal that it was given to.
--   permissions: What it allows; empty for a revocation.
--   independent: Whether the principal was attested to be independent of the agent.
--   is_current: Whether it is the principal's latest grant.
CREATE VIEW grants AS
SELECT id, key AS name, body->>'$.permissions[*]' AS permissions, (body->>'independent')::BOOLEAN AS independent,
    seq = max(seq) OVER (PARTITION BY key) AS is_current, seq, received_at, principal
FROM events WHERE kind = 'grant';

-- Each version of the policy. Version 0, the built-in one, has no row.
--   version: Its number.
--   policy: The whole policy.
CREATE VIEW policies AS
SELECT row_number() OVER (ORDER BY seq) AS version, body AS policy, received_at, principal
FROM events WHERE kind = 'policy';
