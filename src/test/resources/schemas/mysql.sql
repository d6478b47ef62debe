-- A shop for MySQL and MariaDB. Each line that a test changes has one object.
CREATE TABLE customers (
  id int unsigned NOT NULL AUTO_INCREMENT,
  email varchar(80) NOT NULL,
  name varchar(80) COLLATE utf8mb4_bin NOT NULL DEFAULT 'it''s, (new)',
  tier enum('basic', 'gold') NOT NULL DEFAULT 'basic',
  tags set('a', 'b'),
  active tinyint(1) NOT NULL DEFAULT 1,
  born year,
  notes text,
  photo blob,
  touched timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  UNIQUE KEY one_email (email),
  FULLTEXT KEY by_notes (notes),
  PRIMARY KEY (id)
);
CREATE TABLE orders (
  id bigint unsigned NOT NULL AUTO_INCREMENT,
  customer int unsigned NOT NULL,
  quantity smallint DEFAULT 3,
  price decimal(9, 2) DEFAULT 4.50,
  placed datetime,
  KEY by_customer (customer),
  KEY by_time (placed, price),
  CONSTRAINT of_customer FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE,
  PRIMARY KEY (id)
);
INSERT INTO customers (email) VALUES ('a@example.com'), ('b@example.com');
INSERT INTO orders (customer) VALUES (1), (2);
-- pgloader carries none of what follows.
ALTER TABLE orders ADD CONSTRAINT sane CHECK (quantity BETWEEN 1 AND 99);
ALTER TABLE orders ADD total decimal(20, 2) AS ((quantity + 1) * price) STORED;
CREATE TABLE events (id int, year int, PRIMARY KEY (id, year)) PARTITION BY RANGE (year) (
  PARTITION old VALUES LESS THAN (2026),
  PARTITION new VALUES LESS THAN (2027)
);
CREATE TRIGGER stamp BEFORE INSERT ON orders FOR EACH ROW SET NEW.placed = NOW();
CREATE TRIGGER doubled BEFORE INSERT ON orders FOR EACH ROW FOLLOWS stamp SET NEW.price = NEW.price + NEW.price;
CREATE TABLE codes (code char(3) DEFAULT '007') ENGINE = InnoDB;
CREATE VIEW big_orders AS SELECT id FROM orders WHERE price > 100;
CREATE FUNCTION twice(n int) RETURNS int DETERMINISTIC RETURN n * 2;
