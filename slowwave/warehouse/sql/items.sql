-- Everything that came in through the inbox: evidence, and records such as grants and holds.
CREATE TABLE events (
    id VARCHAR, -- The item's id, unique in the space.
    kind VARCHAR, -- What it is: message, note, claim, commitment, digest and so on.
    occurred_at TIMESTAMPTZ, -- When it happened.
    time_exact BOOLEAN, -- False when that time is a guess, such as a file's time or the time of arrival.
    actor VARCHAR, -- Who said or did it.
    role VARCHAR, -- The speaker's role in the conversation: user, assistant, tool or system.
    origin VARCHAR, -- Whose words these are: person, agent, tool, teacher, injected, or system for what is not evidence.
    conversation VARCHAR, -- The conversation or file that it belongs to.
    context VARCHAR[], -- The projects or settings in which it applies; empty for everywhere.
    text VARCHAR, -- Its text, with credentials redacted.
    body JSON, -- The fields that belong to its kind.
    key VARCHAR, -- What items of its kind are looked up by, such as a claim's subject or a digest's period.
    target VARCHAR, -- The item that it is about.
    replaces VARCHAR, -- The item of which it is a newer version.
    needs_all VARCHAR[], -- Inputs that must all hold.
    needs_any VARCHAR[], -- Inputs of which one must hold.
    source VARCHAR, -- The file that it was read from.
    position BIGINT, -- Its line or row in that file.
    seq BIGINT, -- Its place in the order of arrival; events and derived items are numbered apart.
    received_at TIMESTAMPTZ, -- When it arrived, or the clock of the cycle that derived it.
    trusted BOOLEAN, -- Whether it has the authority of the owner or of a principal with maintain.
    grant_id VARCHAR, -- The grant under which a token wrote it.
    digest VARCHAR -- A hash of its content.
);

-- What cycles and judges made from the events. Each row names its inputs.
CREATE TABLE derived (LIKE events);

-- Everything taken in, whatever its date.
CREATE VIEW evidence AS
SELECT id, kind, occurred_at, time_exact, actor, role, origin, conversation, context, text, body, source, position,
    seq, received_at, principal, policy_version
FROM events WHERE origin <> 'system';

-- Events and derived items together, up to the present.
--   is_derived: Whether slowwave made it.
CREATE VIEW items AS
SELECT *, false AS is_derived FROM events WHERE occurred_at <= clock()
UNION ALL
SELECT *, true FROM derived WHERE occurred_at <= clock();
