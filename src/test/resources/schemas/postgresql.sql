-- A shop with every kind of object that the command schema compares.
CREATE TYPE tier AS ENUM ('basic', 'gold');
CREATE DOMAIN percent AS int CHECK (VALUE BETWEEN 0 AND 100);
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE SEQUENCE document_numbers START 1000 CACHE 20;
CREATE SEQUENCE tickets;

CREATE TABLE customers (
  id serial PRIMARY KEY,
  email text COLLATE caseless NOT NULL CONSTRAINT one_email UNIQUE,
  name varchar(80) NOT NULL,
  tier tier NOT NULL DEFAULT 'basic',
  discount percent,
  touched timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX by_name ON customers (lower(name));

CREATE TABLE orders (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  number bigint NOT NULL DEFAULT nextval('document_numbers'),
  customer int NOT NULL CONSTRAINT of_customer REFERENCES customers ON DELETE CASCADE,
  state varchar(10) NOT NULL DEFAULT 'new' CONSTRAINT known_state CHECK (state IN ('new', 'paid')),
  quantity int CONSTRAINT sane CHECK (quantity BETWEEN 1 AND 99 AND quantity <> 13),
  price numeric(9, 2) DEFAULT -1.50,
  total numeric GENERATED ALWAYS AS ((quantity + 1) * price) STORED,
  slot tsrange,
  CONSTRAINT no_overlap EXCLUDE USING gist (slot WITH &&)
);
CREATE INDEX by_customer ON orders (customer, state);
CREATE UNIQUE INDEX one_open ON orders (customer) WHERE state IN ('new', 'held');

CREATE TABLE refunds (number bigint PRIMARY KEY DEFAULT nextval('document_numbers'), reason text, "Reason" text);
CREATE INDEX by_case ON refunds ("Reason");

CREATE TABLE events (id int, day date, customer int REFERENCES customers, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE TABLE events_2025 PARTITION OF events FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE TABLE events_2026 PARTITION OF events FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
CREATE INDEX recent ON events_2026 (customer);

CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.touched = now(); RETURN NEW; END$$;
CREATE TRIGGER touch BEFORE UPDATE ON customers FOR EACH ROW WHEN (OLD.name <> NEW.name) EXECUTE FUNCTION touch();
CREATE FUNCTION spent(who int) RETURNS numeric LANGUAGE sql STABLE AS 'SELECT sum(total) FROM public.orders WHERE customer = who';
CREATE VIEW open_orders AS SELECT id, total FROM orders WHERE state IN ('new', 'held') AND EXISTS (SELECT 'x', NULL, 1 FROM customers);
CREATE MATERIALIZED VIEW takings AS SELECT customer, sum(total) FROM orders GROUP BY 1;
CREATE UNIQUE INDEX one_taking ON takings (customer);

ALTER TABLE refunds ENABLE ROW LEVEL SECURITY;
CREATE POLICY explained ON refunds USING (reason IS NOT NULL);
GRANT SELECT, INSERT ON customers TO pg_monitor;
GRANT USAGE ON customers_id_seq TO pg_monitor;

INSERT INTO customers (email, name, discount) VALUES ('a@example.com', 'A', 0), ('b@example.com', 'A', 5);
INSERT INTO orders (customer, quantity, price) VALUES (1, 2, 3), (2, 1, 1);
INSERT INTO refunds (reason) VALUES ('late');
INSERT INTO events VALUES (1, '2026-03-01', 1);
