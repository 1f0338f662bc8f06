-- An airline: a trigger, upserts, windows and joins of a table with itself.
CREATE TABLE airport (code TEXT PRIMARY KEY, country INTEGER, departures INTEGER DEFAULT 0);
CREATE TABLE flight (id INTEGER PRIMARY KEY, origin TEXT, target TEXT, leaves INTEGER, minutes INTEGER, fare REAL);
CREATE TABLE traveller (name TEXT UNIQUE COLLATE NOCASE, miles INTEGER, trips INTEGER);
CREATE TRIGGER count_flight AFTER INSERT ON flight BEGIN UPDATE airport SET departures = departures + 1 WHERE code = new.origin; END;
CREATE VIEW number AS WITH RECURSIVE s(v) AS (SELECT 1 UNION ALL SELECT v + 1 FROM s) SELECT v FROM s;
BEGIN;
INSERT INTO airport (code, country) SELECT printf('A%03d', v - 1), v * v % 41 FROM number LIMIT 600;
INSERT INTO flight SELECT v, printf('A%03d', v * 7717 % 9973 % 600), printf('A%03d', v * 3571 % 7919 % 600),
    v * 2311 % 43200, 40 + v * 53 % 600, 30 + v * 811 % 50000 / 100.0 FROM number LIMIT 110000;
INSERT INTO traveller SELECT 'Guest ' || hex(id * id % 20011), minutes * 8, 1 FROM flight WHERE true
    ON CONFLICT (name) DO UPDATE SET miles = miles + excluded.miles, trips = trips + 1;
COMMIT;
CREATE INDEX flight_origin ON flight (origin, leaves);
SELECT count(*), round(min(a.fare + b.fare), 2) FROM flight a JOIN flight b ON b.origin = a.target
    AND b.leaves BETWEEN a.leaves + a.minutes AND a.leaves + a.minutes + 900;
SELECT country, sum(departures), length(group_concat(code)) FROM airport GROUP BY country ORDER BY 2 DESC, 1 LIMIT 3;
SELECT max(gap), round(avg(gap), 2) FROM (SELECT leaves - lag(leaves) OVER (PARTITION BY origin ORDER BY leaves) AS gap FROM flight);
SELECT date(leaves * 60, 'unixepoch') AS day, count(DISTINCT target), round(sum(fare)) FROM flight GROUP BY day ORDER BY 3 DESC LIMIT 3;
SELECT count(*) FROM (SELECT origin, target FROM flight INTERSECT SELECT target, origin FROM flight);
SELECT name, miles FROM traveller WHERE name GLOB '*3[1-5]3*' ORDER BY miles / trips DESC, name LIMIT 3;
UPDATE flight SET leaves = leaves + 15, fare = fare * 0.9 WHERE origin IN (SELECT code FROM airport WHERE country < 12);
DELETE FROM flight WHERE minutes > 560;
SELECT count(*), sum(leaves) FROM flight;
