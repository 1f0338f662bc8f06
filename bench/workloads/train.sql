-- A shop: loading, indexing, reports and updates.
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, city TEXT, joined INTEGER);
CREATE TABLE product (id INTEGER PRIMARY KEY, title TEXT, kind INTEGER, price REAL);
CREATE TABLE sale (id INTEGER PRIMARY KEY, customer INTEGER, product INTEGER, amount INTEGER, day INTEGER, note TEXT);
BEGIN;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 45000)
INSERT INTO customer SELECT i, printf('customer %x', i * 7919 % 100003), 'city ' || (i * 31 % 211), i * 13 % 3650 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000)
INSERT INTO product SELECT i, 'item-' || (i * 104729 % 65521), i % 37, (i * 17 % 9000) / 100.0 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 230000)
INSERT INTO sale SELECT i, i * 48271 % 45000 + 1, i * 16807 % 4000 + 1, i % 9 + 1, i * 11 % 730,
    CASE WHEN i % 5 = 0 THEN NULL ELSE substr('gift wrapped express returned bulk', i % 20 + 1, 12) END FROM n;
COMMIT;
CREATE INDEX sale_customer ON sale (customer, day);
CREATE INDEX customer_name ON customer (name);
SELECT city, count(*), sum(amount) FROM sale JOIN customer ON customer.id = sale.customer GROUP BY city ORDER BY 3 DESC, 1 LIMIT 5;
SELECT kind, round(avg(price * amount), 2), max(day) FROM sale JOIN product ON product.id = sale.product WHERE day BETWEEN 100 AND 600 GROUP BY kind ORDER BY 2 DESC LIMIT 5;
SELECT count(*) FROM sale WHERE note LIKE '%ress%' OR (note IS NULL AND amount > 4);
SELECT count(DISTINCT product) FROM sale WHERE customer IN (SELECT id FROM customer WHERE name > 'customer 8');
SELECT name, (SELECT sum(amount) FROM sale WHERE customer = c.id) AS total FROM customer c ORDER BY total DESC, name LIMIT 3;
SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY kind ORDER BY price) AS r FROM product);
SELECT upper(note), length(note), day FROM sale ORDER BY note DESC, day, id LIMIT 2 OFFSET 40000;
UPDATE sale SET day = day + 1, note = note || '!' WHERE product % 4 = 0;
DELETE FROM sale WHERE amount = 3;
SELECT count(*), total(day) FROM sale;
