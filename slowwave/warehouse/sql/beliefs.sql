-- Names that a merge in force has joined to others.
--   name: A name, as a key.
--   entity: The key of the name that it was merged into.
CREATE VIEW merged_names AS
WITH RECURSIVE joined AS MATERIALIZED (
    -- A merge made on a strong key lasts as long as the two claims that gave it.
    SELECT key AS one, body->>'into' AS other FROM (
        SELECT id, key, body, unnest(list_append(needs_all, id)) AS part FROM items WHERE kind = 'merge'
    ) m LEFT JOIN withdrawn_outright w ON w.id = m.part GROUP BY m.id, one, other HAVING count(w.id) = 0
), links AS (
    SELECT one, other FROM joined UNION SELECT other, one FROM joined
), reached(name, member) AS (
    SELECT one, one FROM links UNION SELECT r.name, l.other FROM reached r JOIN links l ON l.one = r.member
)
SELECT name, arg_min(member, (member IN (SELECT one FROM joined), member)) AS entity FROM reached GROUP BY name;

-- Every claim, declared or extracted.
--   subject: Whom or what it is about.
--   entity: The subject as a key, after merges.
--   predicate: What it says of the subject, such as lives_in.
--   value: The value.
--   stance: support, or reject for a denial.
--   valid_from: When it began to hold; by default when it was made.
--   valid_until: When it said that it would end.
--   quote: The exact words that it was extracted from.
--   sources: The evidence that it rests on, or itself.
--   standing: active, superseded or retracted.
--   validity: current, needs_review or unverifiable.
--   is_derived: Whether slowwave extracted it.
--   said: Sorts claims by when they were made.
CREATE VIEW claims AS
SELECT c.id, c.actor, c.body->>'subject' AS subject, coalesce(m.entity, c.key) AS entity,
    c.body->>'predicate' AS predicate, c.body->>'value' AS value, c.body->>'stance' AS stance,
    list_sort(c.context) AS context, c.occurred_at,
    coalesce((c.body->>'valid_from')::TIMESTAMPTZ, c.occurred_at) AS valid_from,
    (c.body->>'valid_until')::TIMESTAMPTZ AS valid_until, c.body->>'quote' AS quote,
    if(len(c.needs_all) + len(c.needs_any) > 0, c.needs_all || c.needs_any, [c.id]) AS sources,
    coalesce(w.standing, 'active') AS standing,
    coalesce(v.validity, if(w.id IS NULL, 'current', 'needs_review')) AS validity, c.is_derived, c.body,
    said_order(c.id, extracted_from(c.body, c.needs_all), c.occurred_at, c.time_exact, c.position, c.body) AS said
FROM items c LEFT JOIN merged_names m ON m.name = c.key LEFT JOIN withdrawn_outright w ON w.id = c.id
LEFT JOIN validity v ON v.id = c.id
WHERE c.kind = 'claim';

-- The time for which each standing claim speaks, once its actor's later claims are taken into account.
--   entity: The subject as a key, after merges.
--   subject: The subject as it was written.
--   predicate: What it says of the subject.
--   value: The value.
--   value_key: The value as it is compared.
--   actor_key: The actor as a key, after merges.
--   supports: False for a denial.
--   one_value: Whether the predicate holds one value at a time.
--   rank: The actor's place in the policy's precedence; lower wins.
--   since: When the period begins.
--   until: When it ends; null while it is open.
--   sound: False when its support is invalid, or its date too vague to tell.
--   sources: The evidence that it rests on, or itself.
--   said: Sorts claims by when they were made.
CREATE VIEW claim_periods AS
WITH merged AS MATERIALIZED (
    FROM merged_names
), in_force AS (
    SELECT coalesce((p->'one_value')::VARCHAR[], ['name', 'lives_in', 'works_at', 'timezone']) AS one_value,
        (p->'precedence')::VARCHAR[] AS precedence, (p->'precedence_for')::MAP(VARCHAR, VARCHAR[]) AS precedence_for
    FROM (SELECT arg_max(body, seq)->'beliefs' AS p FROM events WHERE kind = 'policy')
), standing_claims AS MATERIALIZED (
    SELECT c.*, name_key(c.value) AS value_key, coalesce(m.entity, name_key(c.actor)) AS actor_key,
        stance = 'support' AS supports, list_contains(p.one_value, predicate) AS one_value,
        coalesce(p.precedence_for[predicate], p.precedence, []) AS ranked,
        coalesce(valid_until, 'infinity') AS claimed_until,
        if((body->>'ongoing')::BOOLEAN AND occurred_at > valid_from AND occurred_at < claimed_until, occurred_at, valid_from) AS vouched
    FROM claims c CROSS JOIN in_force p LEFT JOIN merged m ON m.name = name_key(c.actor) WHERE standing = 'active'
), actor_ranks AS (
    SELECT predicate, coalesce(m.entity, name_key(r.name)) AS actor_key, min(place) AS rank FROM (
        SELECT predicate, unnest(ranked) AS name, generate_subscripts(ranked, 1) AS place
        FROM (SELECT DISTINCT predicate, ranked FROM standing_claims)
    ) r LEFT JOIN merged m ON m.name = name_key(r.name) GROUP BY ALL
), spans AS MATERIALIZED (
    FROM (
        SELECT *, unnest([(body->>'perhaps_from')::TIMESTAMPTZ, valid_from, vouched]) AS since,
            unnest([valid_from, vouched, claimed_until]) AS span_until,
            unnest([false, validity = 'current', validity = 'current']) AS sound
        FROM standing_claims
    ) WHERE since < span_until
), displaced AS (
    -- "My new number is ..." ends the speaker's other values, though the predicate may hold many.
    SELECT e.id, e.since, min(s.since) AS displaced_at
    FROM spans e JOIN spans s USING (entity, predicate, actor_key, context, supports)
    WHERE supports AND json_exists(s.body, '$.sole') AND s.value_key <> e.value_key AND (s.since, s.said) > (e.since, e.said)
    GROUP BY ALL
), turns AS (
    -- A run is a stretch of one actor's claims that support one value.
    SELECT *, lag(value_key) OVER own IS DISTINCT FROM value_key AS begins_run,
        min(if(supports, NULL, since)) OVER later AS denied, min(if(supports, since, NULL)) OVER later AS affirmed
    FROM spans LEFT JOIN displaced USING (id, since)
    WINDOW own AS (PARTITION BY entity, predicate, actor_key, context, supports ORDER BY since, said),
        later AS (
            PARTITION BY entity, predicate, actor_key, context, value_key ORDER BY since, said
            ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING
        )
), ended AS (
    SELECT *, least(span_until, displaced_at, if(supports, denied, affirmed), min(if(one_value AND supports AND begins_run, since, NULL)) OVER (
        PARTITION BY entity, predicate, actor_key, context, supports ORDER BY since, said
        ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING
    )) AS ends
    FROM turns
)
SELECT id, entity, subject, predicate, value, value_key, actor, actor_key, supports, context, one_value,
    coalesce(rank, 1000000) AS rank, since, nullif(ends, 'infinity') AS until, sound, sources, said
FROM ended LEFT JOIN actor_ranks USING (predicate, actor_key) WHERE since < ends AND NOT json_exists(body, '$.only_ends');

-- What is believed at a time in the world: a row for each value, stance and context.
CREATE MACRO beliefs_at(valid_at) AS TABLE
WITH holding AS MATERIALIZED (
    SELECT entity, predicate, if(one_value, '', value_key) AS arena, value_key, supports, context, actor_key, sound, rank,
        max((since, said)) AS latest, min((since, said)) AS earliest, arg_min(subject, (since, said)) AS subject,
        arg_min(value, (since, said)) AS value, min(since) AS since, list(id) AS ids, flatten(list(sources)) AS sources,
        list(DISTINCT actor) AS actors
    FROM claim_periods WHERE since <= valid_at::TIMESTAMPTZ AND coalesce(until > valid_at::TIMESTAMPTZ, true) GROUP BY ALL
), asked AS MATERIALIZED (
    -- Each context that a slot's claims name is asked about in turn.
    SELECT h.*, r.context AS request, row_number() OVER () AS n FROM holding h
    JOIN (SELECT DISTINCT entity, predicate, arena, context FROM holding) r USING (entity, predicate, arena)
    WHERE list_has_all(r.context, h.context)
), rivalries AS MATERIALIZED (
    SELECT a.n, b.n AS other, b.sound, b.rank < a.rank AS higher, NOT list_has_all(a.context, b.context)
        AND (list_has_all(b.context, a.context) OR a.actor_key = b.actor_key AND b.latest > a.latest) AS narrower
    FROM asked a JOIN asked b USING (entity, predicate, arena, request)
    WHERE if(a.value_key = b.value_key, a.supports <> b.supports, a.supports AND b.supports)
), live AS MATERIALIZED (
    FROM rivalries WHERE sound AND other NOT IN (SELECT n FROM rivalries WHERE narrower)
), weighed AS (
    SELECT *, CASE
        WHEN NOT sound THEN 3
        WHEN n IN (SELECT n FROM live WHERE higher) THEN 4
        WHEN n IN (SELECT n FROM live WHERE other NOT IN (SELECT n FROM live WHERE higher)) THEN 1
        ELSE 2 END AS state
    FROM asked WHERE context = request
)
SELECT arg_min(subject, earliest) AS subject, entity, predicate, arg_min(value, earliest) AS value,
    if(supports, 'support', 'reject') AS stance, context,
    ['contested', 'accepted', 'uncertain', 'rejected'][min(state)] AS status, min(since) AS since,
    list_sort(list_distinct(flatten(list(actors)))) AS actors, list_sort(flatten(list(ids))) AS claims,
    list_unique(flatten(list(sources) FILTER (sound))) AS roots
FROM weighed GROUP BY entity, predicate, value_key, supports, context;

-- What is believed now. The same thing said again is one row, with one more root.
--   subject: Whom or what it is about.
--   entity: The subject as a key, after merges.
--   predicate: What it says of the subject, such as lives_in.
--   value: The value.
--   stance: support, or reject where the value is denied.
--   status: accepted, contested, uncertain, or rejected when it lost to the policy's precedence.
--   since: When the earliest of its claims began to hold.
--   actors: Who says so.
--   claims: The claims that hold.
--   roots: How many pieces of evidence they rest on.
CREATE VIEW beliefs AS
SELECT * REPLACE (coalesce(roots, 0) AS roots) FROM beliefs_at(clock());

-- Every standing rule, in force or only proposed. The same rule said again is one row, as it was last said.
--   id: For a nominated rule, the id to give to `review accept`.
--   status: in_force, superseded, retracted, nominated while it awaits review, or rejected there.
--   sources: The evidence that it was extracted from, or itself, for each time that it was said.
--   roots: How many pieces of evidence those are.
CREATE VIEW constraints AS
WITH nominations AS MATERIALIZED (
    FROM items WHERE kind = 'task' AND origin = 'system' AND (body->>'action') = 'review_constraint'
), sayings AS (
    SELECT c.id, c.text, list_sort(c.context) AS context, c.actor, c.occurred_at,
        coalesce(w.standing, if(c.trusted, 'in_force', 'nominated')) AS status,
        if(len(c.needs_all) > 0, c.needs_all, [c.id]) AS sources, extracted_from(c.body, c.needs_all) AS said_in,
        said_order(c.id, said_in, c.occurred_at, c.time_exact, c.position, c.body) AS said,
        -- A declared rule is folded only into one of the very same words.
        coalesce(if(said_in IS NULL, NULL, nullif(replace(c.body->>'positions', '"~', '"'), '{}')), name_key(c.text)) AS gist
    FROM items c LEFT JOIN withdrawn w USING (id) WHERE c.kind = 'constraint'
        -- One that was declared without authority is shown by its nomination, once a cycle has made that.
        AND (c.trusted OR w.standing IS NOT NULL OR c.id NOT IN (SELECT target FROM nominations))
), decisions AS (
    SELECT target AS id, arg_max(body->>'decision', seq) AS decision FROM events WHERE kind = 'review' GROUP BY target
), askings AS (
    SELECT target AS id, flatten(list(needs_all)) AS evidence FROM items WHERE kind = 'rule_request' GROUP BY target
), proposed AS (
    SELECT n.id, n.body->>'rule' AS text, list_sort(n.context) AS context, n.occurred_at, n.target,
        if(d.decision IS NULL, 'nominated', 'rejected') AS status,
        unnest(n.needs_all || n.needs_any || coalesce(a.evidence, [])) AS source
    FROM nominations n LEFT JOIN decisions d USING (id) LEFT JOIN askings a USING (id)
    WHERE d.decision = 'reject' OR d.decision IS NULL AND n.id IN (SELECT id FROM validity WHERE validity = 'current')
)
SELECT p.id, p.text, p.context, any_value(e.actor) AS actor, p.occurred_at, status,
    list_sort(list(DISTINCT p.source)) AS sources, count(DISTINCT p.source) AS roots
FROM proposed p LEFT JOIN events e ON e.id = p.target GROUP BY p.id, p.text, p.context, p.occurred_at, status
UNION ALL
SELECT arg_max(id, said) AS id, arg_max(text, said) AS text, context, arg_max(actor, said) AS actor,
    max(occurred_at) AS occurred_at, status, list_sort(list_distinct(flatten(list(sources)))) AS sources,
    list_unique(flatten(list(sources))) AS roots
FROM sayings GROUP BY context, status, gist;

-- What people told, of any kind. The same thing said again is one row, as it was last said.
--   subject: Whom it is about.
--   entity: The subject as a key, after merges.
--   text: The fact, worded to stand alone, with relative dates resolved.
--   status: current; outdated by a later fact or version; contested by another fact; or retracted.
--   vague: Whether it may be chatter, or leans on its conversation. Profiles leave these out.
--   changed_by: The facts that outdate or contest it.
--   quote: The exact words.
--   sources: The evidence that told it, for each time that it was said, and any earlier message that it quotes.
--   roots: How many pieces of evidence told it.
CREATE VIEW facts AS
WITH gone AS MATERIALIZED (
    FROM withdrawn_outright
), links AS (
    SELECT target AS id, list(body->>'by') FILTER ((body->>'status') = 'outdated') AS newer, list(body->>'by') AS rivals
    FROM items WHERE kind = 'fact_link' AND (body->>'by') NOT IN (SELECT id FROM gone)
        AND (body->>'by') IN (SELECT id FROM items WHERE kind = 'fact')
    GROUP BY target
), tellings AS (
    SELECT f.id, f.body->>'subject' AS subject, coalesce(m.entity, f.key) AS entity, f.text, f.actor, f.occurred_at,
        list_sort(f.context) AS context, f.body->>'quote' AS quote, f.body->>'gist' AS gist, f.needs_all, f.needs_any,
        coalesce(g.standing, lead.standing) AS ending, coalesce((f.body->>'vague')::BOOLEAN, false) AS vague,
        said_order(f.id, extracted_from(f.body, f.needs_all), f.occurred_at, f.time_exact, f.position, f.body) AS said,
        coalesce(l.newer, l.rivals, []) AS changed_by, CASE
            WHEN ending = 'retracted' THEN 'retracted'
            WHEN ending IS NOT NULL OR l.newer IS NOT NULL THEN 'outdated'
            WHEN l.rivals IS NOT NULL THEN 'contested'
            ELSE 'current' END AS status
    FROM items f LEFT JOIN merged_names m ON m.name = f.key LEFT JOIN gone g ON g.id = f.id LEFT JOIN links l ON l.id = f.id
        LEFT JOIN gone lead ON lead.id = f.needs_any[1]
    WHERE f.kind = 'fact' AND f.id NOT IN (SELECT replaces FROM derived WHERE kind = 'retirement')
)
SELECT arg_max(id, said) AS id, arg_max(subject, said) AS subject, entity, arg_max(text, said) AS text,
    arg_max(status, said) AS status, bool_and(vague) AS vague, arg_max(changed_by, said) AS changed_by, context, arg_max(actor, said) AS actor,
    max(occurred_at) AS occurred_at, arg_max(quote, said) AS quote,
    list_sort(list_distinct(flatten(list(if(len(needs_all) > 0, needs_all || needs_any, [id]))))) AS sources,
    greatest(list_unique(flatten(list(needs_all))), 1) AS roots
FROM tellings GROUP BY entity, context, gist, ending;
