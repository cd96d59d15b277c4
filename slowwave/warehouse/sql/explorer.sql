-- The newest version of each record about an explored application. Older versions stay in `items`.
--   id: The record's stable id, which outlasts renaming. Roles share it.
--   item: The id of this version.
--   app: The application's name.
--   site: The origin at which it was served.
--   company: The company that it was explored for, if one was named.
--   role: The role that saw it.
--   source: What produced it: the browser, a file, a person, a teacher or a heuristic.
--   version: Counts from 1.
--   first_at: When its first version was recorded.
--   changed_at: When this version was.
CREATE VIEW app_records AS
SELECT * EXCLUDE (owner, occurred_at, seq), min(occurred_at) OVER versions AS first_at, occurred_at AS changed_at
FROM (
    SELECT kind, body->>'ref' AS id, id AS item, key AS app, body->>'site' AS site, body->>'company' AS company,
        body->>'role' AS role, coalesce(body->>'source', source) AS source, (body->>'version')::INTEGER AS version, body,
        principal, occurred_at, seq,
        if(is_derived OR kind IN ('app_document', 'app_demonstration', 'app_reading', 'app_confirmation', 'app_capability',
            'app_write', 'app_order'), NULL, [body->>'role', body->>'company']) AS owner
    FROM items WHERE starts_with(kind, 'app_') AND kind <> 'app_citation'
)
WINDOW versions AS (PARTITION BY kind, app, id, owner)
QUALIFY seq = max(seq) OVER versions;

-- What has changed in an application since it was first seen.
--   app: The application's name.
--   role: The role that saw the change.
--   change: renamed, moved, removed, redirected, changed or added.
--   subject: The menu entry or control that changed.
--   affects: The ids whose dependents it flags.
--   detail: The change in words.
--   noticed_at: When a round found it.
CREATE VIEW app_changes AS
SELECT id, app, role, body->>'change' AS change, body->>'subject' AS subject, (body->'affects')::VARCHAR[] AS affects,
    body->>'detail' AS detail, changed_at AS noticed_at
FROM app_records WHERE kind = 'app_change';

-- The last word of a person on a link, a concept, a menu entry or a capability.
--   id: What it is about.
--   app: The application's name.
--   decision: confirmed or rejected.
--   name: The name that the person gave it, if any.
--   meaning: The meaning that the person gave it, if any.
--   decided_at: When.
CREATE VIEW app_confirmations AS
SELECT id, app, body->>'decision' AS decision, body->>'name' AS name, body->>'meaning' AS meaning, principal,
    changed_at AS decided_at
FROM app_records WHERE kind = 'app_confirmation';

-- The last run of each stated case, and every run of a capability. Each covers one proposition and no more.
--   app: The application's name.
--   role: The role that ran it.
--   item: The id to cite as evidence.
--   proposition: What was checked.
--   outcome: passed, failed, blocked (a precondition did not hold) or unknown.
--   reason: Why it did not pass.
--   checks: Each expectation, with what was seen.
--   subjects: The entry, page, links and concepts that it is about.
--   capability: The capability that was run, if one was.
--   revision: That capability's version.
--   inputs_digest: A hash of its inputs.
--   checked_at: When it ran.
--   stale: Whether something that it used has changed since.
CREATE VIEW app_verifications AS
SELECT id, app, role, item, body->>'proposition' AS proposition, body->>'outcome' AS outcome, body->>'reason' AS reason,
    body->'checks' AS checks, (body->'subjects')::VARCHAR[] AS subjects, body->>'capability' AS capability,
    (body->>'revision')::INTEGER AS revision, body->>'inputs_digest' AS inputs_digest, changed_at AS checked_at,
    EXISTS (
        FROM app_changes c WHERE c.noticed_at > v.changed_at AND list_has_any(c.affects, (v.body->'depends')::VARCHAR[])
    ) AS stale
FROM app_records v WHERE kind = 'app_verification';

-- The ids about which a proposition has been verified, and still stands.
--   role: The role that verified it.
CREATE VIEW app_verified AS
SELECT DISTINCT unnest(subjects) AS id, role FROM app_verifications WHERE outcome = 'passed' AND NOT stale;

-- Each piece of evidence for or against a link.
--   link: The link's id.
--   app: The application's name.
--   subject: The menu entry, page, control, passage or demonstration at one end.
--   subject_name: Its name then.
--   relation: What the link means.
--   concept: The concept at the other end.
--   stance: supports or opposes.
--   source: heuristic, teacher, document or demonstration.
--   reason: Why it counts.
--   evidence: The items cited.
--   cited_at: When.
CREATE VIEW app_citations AS
SELECT id, body->>'ref' AS link, key AS app, body->>'subject' AS subject, body->>'subject_name' AS subject_name,
    body->>'relation' AS relation, body->>'concept' AS concept, body->>'stance' AS stance, body->>'source' AS source,
    body->>'reason' AS reason, needs_all AS evidence, occurred_at AS cited_at, seq
FROM items WHERE kind = 'app_citation';

-- The domain model: domains, objects, fields, states, rules and flows. A person's name and meaning come first.
--   app: The application's name.
--   type: domain, object, field, state, rule or flow.
--   name: What it is called.
--   meaning: What it means, if anything says so.
--   object: The object that it belongs to.
--   source: heuristic, teacher, document or demonstration.
--   status: hypothesis, confirmed or rejected.
--   version: Counts from 1.
--   changed_at: When this version was made.
CREATE VIEW app_concepts AS
SELECT r.id, r.app, r.body->>'type' AS type, coalesce(c.name, r.body->>'name') AS name,
    coalesce(c.meaning, r.body->>'meaning') AS meaning, r.body->>'object' AS object, r.source,
    coalesce(c.decision, 'hypothesis') AS status, r.version, r.changed_at
FROM app_records r LEFT JOIN app_confirmations c USING (id) WHERE r.kind = 'app_concept';

-- The links between the menu model and the domain model.
--   app: The application's name.
--   subject: The menu entry, page, control, passage or demonstration.
--   subject_name: Its name.
--   relation: What the link means, such as "page shows object".
--   concept: The concept's id.
--   concept_type: Its type.
--   concept_name: Its name.
--   status: hypothesis, confirmed or rejected.
--   verified: Whether a case that names it has passed.
--   reason: Why it was last proposed.
--   sources: Who proposed or opposed it.
--   supporting: The items cited for it.
--   opposing: The items cited against it.
--   conflicting: Whether evidence opposes it, or has come in against a person's word.
--   needs_review: Whether its subject has changed since it was made or last confirmed.
CREATE VIEW app_links AS
WITH by_source AS (
    SELECT link, source, any_value(app) AS app, any_value(subject) AS subject, any_value(relation) AS relation,
        any_value(concept) AS concept, arg_max(subject_name, seq) AS subject_name, arg_max(stance, seq) AS stance,
        arg_max(reason, seq) FILTER (stance = 'supports') AS reason, min(cited_at) AS first_at, max(cited_at) AS last_at,
        flatten(list(evidence ORDER BY seq) FILTER (stance = 'supports')) AS supporting,
        flatten(list(evidence ORDER BY seq) FILTER (stance = 'opposes')) AS opposing
    FROM app_citations GROUP BY link, source
), links AS (
    SELECT link AS id, app, subject, relation, concept, arg_max(subject_name, last_at) AS subject_name,
        first(reason ORDER BY reason IS NULL, source <> 'heuristic') AS reason, list(source ORDER BY source) AS sources,
        min(first_at) AS first_at, max(last_at) FILTER (stance = 'opposes') AS opposed_at,
        max(first_at) FILTER (stance = 'supports') AS supported_at,
        flatten(list(supporting)) AS supporting, flatten(list(opposing)) AS opposing
    FROM by_source GROUP BY ALL
)
SELECT l.id, l.app, l.subject, l.subject_name, l.relation, l.concept, k.type AS concept_type, k.name AS concept_name,
    if(k.status = 'rejected', 'rejected', coalesce(c.decision, 'hypothesis')) AS status,
    EXISTS (FROM app_verified v WHERE v.id IN (l.id, l.concept)) AS verified, l.reason, l.sources, l.supporting, l.opposing,
    coalesce(CASE c.decision WHEN 'rejected' THEN l.supported_at > c.decided_at
        ELSE l.opposed_at > coalesce(c.decided_at, '-infinity') END, false) AS conflicting,
    c.decision IS DISTINCT FROM 'rejected' AND EXISTS (
        FROM app_changes x WHERE x.subject = l.subject AND x.noticed_at > greatest(l.first_at, c.decided_at)
    ) AS needs_review
FROM links l JOIN app_concepts k ON k.id = l.concept LEFT JOIN app_confirmations c ON c.id = l.id
WHERE l.subject NOT IN (SELECT id FROM app_records WHERE kind = 'app_menu' GROUP BY id HAVING bool_and((body->>'merged')::BOOLEAN));

-- How far each entry, page and control has been understood, and whether its links are in doubt.
--   explained: Whether a link that is not rejected ties it to the domain model.
--   conflicting: Whether one of its links is conflicting.
--   needs_review: Whether one needs review.
CREATE VIEW app_understanding AS
SELECT subject AS id, bool_or(status <> 'rejected') AS explained, bool_or(conflicting) AS conflicting,
    bool_or(needs_review) AS needs_review
FROM app_links GROUP BY subject;

-- The menu that each role sees.
--   id: The entry's stable id, which outlasts renaming and moving.
--   app: The application's name.
--   role: The role that sees it.
--   path: Its label, after those of the entries above it.
--   progress: discovered, observed, explained or verified.
--   type: The type of its page; or group, action, external, download or error; null until it is opened.
--   page: The page that it opens.
--   blocked: Whether it could not or may not be opened.
--   reason: Why not.
--   retry_at: The time after which another look is worth while, if the cause may pass.
--   retry_when: When to look again, in words.
--   conflicting: Whether evidence disagrees about it or its page.
--   needs_review: Whether it has changed since its links were made or confirmed.
--   former_paths: Its paths before it was renamed or moved.
--   site: The origin at which it was served.
--   company: The company that it was explored for.
--   source: What produced it.
--   version: Counts from 1.
--   first_at: When it was discovered.
--   changed_at: When this version was recorded.
CREATE VIEW menu_nodes AS
SELECT m.id, m.app, m.role, (m.body->'path')::VARCHAR[] AS path,
    CASE WHEN v.id IS NOT NULL THEN 'verified' WHEN u.explained OR p.explained THEN 'explained'
        WHEN (m.body->>'page') IS NOT NULL OR (m.body->>'type') = 'group' THEN 'observed' ELSE 'discovered' END AS progress,
    m.body->>'type' AS type, m.body->>'page' AS page, o.id IS NOT NULL AS blocked, o.body->>'reason' AS reason,
    (o.body->>'retry_at')::TIMESTAMPTZ AS retry_at, o.body->>'retry_when' AS retry_when,
    coalesce(u.conflicting, false) OR coalesce(p.conflicting, false) AS conflicting,
    coalesce(u.needs_review, false) AS needs_review, (m.body->'former')::VARCHAR[][] AS former_paths,
    m.site, m.company, m.source, m.version, m.first_at, m.changed_at
FROM (FROM app_records WHERE kind = 'app_menu' AND (body->>'present')::BOOLEAN) m
LEFT JOIN (FROM app_records WHERE kind = 'app_obstacle' AND (body->>'open')::BOOLEAN) o
    ON o.id = m.id AND o.role = m.role AND o.company IS NOT DISTINCT FROM m.company
LEFT JOIN app_understanding u ON u.id = m.id
LEFT JOIN app_understanding p ON p.id = (m.body->>'page')
LEFT JOIN app_verified v ON v.id = m.id AND v.role = m.role;

-- Pages, their tabs and their dialogs. Many records are one page.
--   id: Stable; made from the application, route, type, tab and dialog.
--   app: The application's name.
--   role: The role that saw it.
--   title: Its heading.
--   route: Its address, without records' ids or anything secret.
--   type: list, form, detail, dialog, report, dashboard or page.
--   tab: The tab, if it is one of a page's tabs.
--   dialog: The dialog's title, if it is one.
--   parent: The page from which it was opened, unless that was the menu.
--   opened_by: What was pressed there.
--   columns: The columns seen.
--   fields: The fields seen.
--   new_button: On a page that the menu opens, the label that offers a new record. Empty if nothing does.
--   progress: observed, explained or verified.
--   site: The origin at which it was served.
--   company: The company that it was explored for.
--   version: Counts from 1.
--   changed_at: When this version was recorded.
CREATE VIEW app_pages AS
SELECT p.id, p.app, p.role, body->>'title' AS title, body->>'route' AS route, body->>'type' AS type, body->>'tab' AS tab,
    body->>'dialog' AS dialog, body->>'parent' AS parent, body->>'opened_by' AS opened_by,
    (body->'columns')::VARCHAR[] AS "columns", (body->'fields')::VARCHAR[] AS fields, body->>'new_button' AS new_button,
    CASE WHEN v.id IS NOT NULL THEN 'verified' WHEN u.explained THEN 'explained' ELSE 'observed' END AS progress,
    site, company, version, changed_at
FROM (FROM app_records WHERE kind = 'app_page') p
LEFT JOIN app_understanding u ON u.id = p.id LEFT JOIN app_verified v ON v.id = p.id AND v.role = p.role;

-- The fields, filters, columns, tabs and buttons of the pages inspected at level 3.
--   app: The application's name.
--   role: The role that saw it.
--   page: Its page.
--   control: field, filter, column, tab or button.
--   label: What it is called on the page.
--   name: Its name in the markup.
--   type: The type of input.
--   required: Whether the form marks it as required.
--   read_only: Whether it could not be edited.
--   hidden: Whether the form held it out of sight, as it does a field that shows only for some values.
--   help: The page's own explanation of it.
--   observed_values: Values that were seen. There may be others.
--   progress: observed or explained.
--   needs_review: Whether it has changed since its links were made or confirmed.
--   place: Its order on the page.
--   version: Counts from 1.
CREATE VIEW app_controls AS
SELECT c.id, c.app, c.role, c.body->>'page' AS page, c.body->>'control' AS control, c.body->>'label' AS label,
    c.body->>'name' AS name, c.body->>'type' AS type, (c.body->>'required')::BOOLEAN AS required,
    (c.body->>'read_only')::BOOLEAN AS read_only, coalesce((c.body->>'hidden')::BOOLEAN, false) AS hidden,
    c.body->>'help' AS help,
    coalesce((v.body->'observed_values')::VARCHAR[], []) AS observed_values,
    if(u.explained, 'explained', 'observed') AS progress, coalesce(u.needs_review, false) AS needs_review,
    (c.body->>'place')::INTEGER AS place, c.version
FROM (FROM app_records WHERE kind = 'app_control' AND (body->>'present')::BOOLEAN) c
LEFT JOIN (FROM app_records WHERE kind = 'app_values') v
    ON v.id = c.id AND v.role = c.role AND v.company IS NOT DISTINCT FROM c.company
LEFT JOIN app_understanding u ON u.id = c.id;

-- A few rows of each list. They are business data: never searched, interpreted or exported.
--   page: The list.
--   item: The id to give to `forget`.
--   app: The application's name.
--   role: The role that saw them.
--   rows: The rows, by column.
--   sampled_at: When.
CREATE VIEW app_samples AS
SELECT id AS page, item, app, role, body->'rows' AS "rows", changed_at AS sampled_at FROM app_records WHERE kind = 'app_sample';

-- Pages that were opened from a menu and that nothing explains yet.
--   id: The item in which the page was observed.
--   app: The application's name.
--   path: A menu path that opens it.
CREATE VIEW unexplained_pages AS
SELECT max(p.item) AS id, m.app, min(m.path) AS path
FROM menu_nodes m JOIN app_records p ON p.kind = 'app_page' AND p.id = m.page
GROUP BY m.app, m.page HAVING bool_and(m.progress = 'observed');

-- Each domain, with the menus across which its pages lie.
--   app: The application's name.
--   name: What it is called.
--   status: hypothesis or confirmed.
--   pages: How many pages belong to it.
--   menus: The top-level entries that lead to them.
CREATE VIEW app_domains AS
SELECT k.id, k.app, k.name, k.status, count(DISTINCT l.subject) AS pages, list(DISTINCT m.path[1] ORDER BY m.path[1]) AS menus
FROM app_concepts k JOIN app_links l ON l.concept = k.id AND l.status <> 'rejected' JOIN menu_nodes m ON m.page = l.subject
WHERE k.type = 'domain' GROUP BY ALL;

-- Coverage, as counts of what has been discovered. How much the application holds besides is unknown.
--   app: The application's name.
--   role: The role.
--   entries: Structure: menu entries discovered.
--   observed: Structure: those opened or expanded.
--   blocked: Structure: those that could not or may not be opened.
--   pages: Structure: pages, tabs and dialogs seen.
--   controls: Structure: controls seen.
--   explained_pages: Meaning: pages tied to the domain model.
--   explained_controls: Meaning: controls tied to it.
--   confirmed_links: Meaning: the application's links that a person has confirmed.
--   propositions: Behaviour: propositions checked.
--   verified: Behaviour: those whose last check passed and still stands.
CREATE VIEW app_coverage AS
SELECT app, role, entries, observed, blocked, coalesce(pages, 0) AS pages, coalesce(controls, 0) AS controls,
    coalesce(explained_pages, 0) AS explained_pages, coalesce(explained_controls, 0) AS explained_controls,
    coalesce(confirmed_links, 0) AS confirmed_links, coalesce(propositions, 0) AS propositions, coalesce(verified, 0) AS verified
FROM (
    SELECT app, role, count(*) AS entries, count(*) FILTER (progress <> 'discovered') AS observed,
        count(*) FILTER (blocked) AS blocked
    FROM menu_nodes GROUP BY ALL
)
LEFT JOIN (
    SELECT app, role, count(*) FILTER (kind = 'app_page') AS pages, count(*) FILTER (kind = 'app_control') AS controls,
        count(*) FILTER (kind = 'app_page' AND explained) AS explained_pages,
        count(*) FILTER (kind = 'app_control' AND explained) AS explained_controls
    FROM app_records LEFT JOIN app_understanding USING (id)
    WHERE kind IN ('app_page', 'app_control') AND coalesce((body->>'present')::BOOLEAN, true) GROUP BY ALL
) USING (app, role)
LEFT JOIN (
    SELECT app, count(*) AS confirmed_links FROM app_confirmations
    WHERE decision = 'confirmed' AND starts_with(id, 'link-') GROUP BY ALL
) USING (app)
LEFT JOIN (
    SELECT app, role, count(*) AS propositions, count(*) FILTER (stands) AS verified FROM (
        SELECT app, role, arg_max(outcome = 'passed' AND NOT stale, checked_at) AS stands
        FROM app_verifications GROUP BY app, role, proposition
    ) GROUP BY ALL
) USING (app, role);

-- Rounds of exploring. One whose process died stays running until the next run takes it up.
--   app: The application's name.
--   role: The role.
--   status: running, paused, ended or cancelled.
--   reason: Why it paused or stopped.
--   level: How deep it goes, from 1 to 4.
--   domains: The domains that it inspects; empty for all.
--   budget: The steps, minutes and model calls that each run may spend.
--   steps: Steps taken.
--   seconds: Time taken.
--   model_calls: Questions put to the teacher.
--   waiting: Jobs left in its queue.
--   failed: Jobs given up after their retries.
--   started_at: When it began.
--   changed_at: When it last saved its state.
CREATE VIEW app_rounds AS
SELECT r.id, r.app, r.role,
    if((body->>'status') <> 'ended' AND r.id IN (
        SELECT body->>'for_round' FROM app_records WHERE kind = 'app_order' AND (body->>'order') = 'cancel'
    ), 'cancelled', body->>'status') AS status,
    body->>'reason' AS reason, (body->>'level')::INTEGER AS level, (body->'domains')::VARCHAR[] AS domains,
    body->'budget' AS budget, (body->>'steps')::INTEGER AS steps, (body->>'seconds')::INTEGER AS seconds,
    (body->>'model_calls')::INTEGER AS model_calls,
    len(list_filter(coalesce(j.pending, []), lambda needed: needed <= (body->>'level')::INTEGER)) AS waiting,
    coalesce(j.failed, 0) AS failed, first_at AS started_at, changed_at
FROM (FROM app_records WHERE kind = 'app_round') r LEFT JOIN (
    SELECT body->>'first_round' AS id, list((body->>'level')::INTEGER) FILTER ((body->>'status') = 'pending') AS pending,
        count(*) FILTER ((body->>'status') = 'failed') AS failed
    FROM app_records WHERE kind = 'app_job' GROUP BY ALL
) j USING (id);

-- The requests that the guard stopped, once a round.
--   app: The application's name.
--   round: The round.
--   name: The call, as a profile would name it.
--   judged: write, unknown, logout, foreign (another origin) or outside (another part of the site).
--   subject: The menu entry in use when it was first made.
CREATE VIEW app_blocked_requests AS
SELECT app, body->>'round' AS round, body->>'name' AS name, body->>'judged' AS judged, body->>'subject' AS subject
FROM app_records WHERE kind = 'app_request';

-- Every write that a case or a capability has asked for.
--   app: The application's name.
--   role: The role that would send it.
--   name: The case or capability.
--   status: requested, approved, expired, sent, done, not_done or unknown.
--   request: The request that it may send.
--   inputs: The capability's inputs.
--   steps: What it does, in words.
--   approved_by: Who approved it.
--   known_from: How its outcome is known.
--   changed_at: When its status last changed.
CREATE VIEW app_writes AS
SELECT id, app, role, body->>'name' AS name, body->>'status' AS status, body->>'request' AS request, body->'inputs' AS inputs,
    (body->'steps')::VARCHAR[] AS steps, body->>'approved_by' AS approved_by, body->>'known_from' AS known_from, changed_at
FROM app_records WHERE kind = 'app_write';

-- The newest version of each capability.
--   app: The application's name.
--   name: Its name.
--   version: Counts its contracts from 1.
--   purpose: What it is for.
--   status: candidate, reusable, needs_review or retired.
--   reason: Why it needs review.
--   cases: How many different inputs it has passed with, since it was last in doubt.
--   writes: Whether it changes anything.
--   contract: The whole contract.
CREATE VIEW app_capabilities AS
WITH known AS (
    SELECT id, app, body, (body->>'revision')::INTEGER AS revision FROM app_records WHERE kind = 'app_capability'
), doubts AS (
    SELECT id, max(since) AS since, arg_max(reason, since) AS reason FROM (
        SELECT k.id, c.noticed_at AS since, c.detail AS reason FROM known k JOIN app_changes c
            ON c.noticed_at > (k.body->>'defined_at')::TIMESTAMPTZ AND list_has_any(c.affects, (k.body->'depends')::VARCHAR[])
        UNION ALL
        SELECT k.id, v.checked_at, v.reason FROM known k
        JOIN app_verifications v ON v.capability = k.id AND v.revision = k.revision AND v.outcome = 'failed'
    ) GROUP BY id
), judged AS (
    SELECT k.*, d.reason, (body->>'writes')::BOOLEAN AS writes, d.since > coalesce(c.decided_at, '-infinity') AS doubted, (
        SELECT count(DISTINCT v.inputs_digest) FROM app_verifications v
        WHERE v.capability = k.id AND v.revision = k.revision AND v.outcome = 'passed' AND v.checked_at > coalesce(d.since, '-infinity')
    ) AS cases
    FROM known k LEFT JOIN doubts d USING (id) LEFT JOIN app_confirmations c ON c.id = k.id AND c.decision = 'confirmed'
)
SELECT id, app, body->>'$.contract.name' AS name, revision AS version, body->>'$.contract.purpose' AS purpose,
    CASE WHEN (body->>'retired')::BOOLEAN THEN 'retired' WHEN doubted AND (writes OR cases = 0) THEN 'needs_review'
        WHEN (body->>'repaired') IS NOT NULL AND cases = 0 THEN 'needs_review'
        WHEN cases >= 2 THEN 'reusable' ELSE 'candidate' END AS status,
    if(status = 'needs_review', if(doubted, reason, body->>'repaired'), NULL) AS reason, cases, writes, body->'contract' AS contract
FROM judged;
