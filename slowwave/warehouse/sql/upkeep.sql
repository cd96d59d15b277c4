-- How much each item mattered when it happened.
CREATE TABLE salience (
    id VARCHAR, -- The item.
    salience DOUBLE -- From 0 to 1. Strength starts here, and halves every half-life.
);

-- Each lease taken on a task.
CREATE TABLE leases (
    task VARCHAR, -- The task.
    holder VARCHAR, -- Who took it.
    expires_at TIMESTAMPTZ -- When another may take it over.
);
