-- The latest summary of each period.
--   tier: week or month.
--   period: Such as 2026-W14 or 2026-04.
--   validity: current, needs_review or unverifiable.
CREATE VIEW digests AS
SELECT d.id, d.body->>'tier' AS tier, d.key AS period, d.text, v.validity
FROM derived d LEFT JOIN validity v USING (id)
WHERE d.kind = 'digest' QUALIFY d.seq = max(d.seq) OVER (PARTITION BY d.key);
