-- A forum: other tables, data and queries than the training's.
CREATE TABLE member (handle TEXT PRIMARY KEY, karma INTEGER, region TEXT) WITHOUT ROWID;
CREATE TABLE post (id INTEGER PRIMARY KEY, author TEXT, parent INTEGER, topic INTEGER, score REAL, body TEXT);
CREATE TABLE vote (post INTEGER, voter INTEGER, weight INTEGER);
CREATE INDEX post_parent ON post (parent);
BEGIN;
WITH RECURSIVE k(x) AS (VALUES (0) UNION ALL SELECT x + 1 FROM k LIMIT 27000)
INSERT INTO member SELECT 'u' || (x * 7 % 27000), x * x % 1013, char(65 + x % 23, 97 + x % 7) FROM k;
WITH RECURSIVE k(x) AS (VALUES (1) UNION ALL SELECT x + 1 FROM k LIMIT 140000)
INSERT INTO post SELECT x, 'u' || (x * 40503 % 27000), x / 3, x * 97 % 401, (x * 69069 % 2000) / 8.0 - 60,
    replace('on the matter of # and other things', '#', x * 2654435761 % 99991) FROM k;
WITH RECURSIVE k(x) AS (VALUES (1) UNION ALL SELECT x + 1 FROM k LIMIT 250000)
INSERT INTO vote SELECT x * 75 % 140000 + x % 7, x * 1103 % 27000, x % 3 - 1 FROM k;
COMMIT;
CREATE INDEX vote_post ON vote (post);
CREATE INDEX post_author ON post (author, score);
SELECT region, count(*), round(sum(score)) FROM member JOIN post ON author = handle WHERE karma > 200 GROUP BY region HAVING count(*) > 10 ORDER BY 2 DESC, 1 LIMIT 4;
SELECT topic, sum(weight), min(voter) FROM post LEFT JOIN vote ON vote.post = post.id GROUP BY topic ORDER BY 2, 1 LIMIT 4;
WITH RECURSIVE thread(id, depth) AS (SELECT 1, 0 UNION ALL SELECT post.id, depth + 1 FROM post JOIN thread ON parent = thread.id)
SELECT count(*), max(depth) FROM thread;
SELECT count(*) FROM post WHERE body LIKE '%of 1%3 and%' AND NOT EXISTS (SELECT 1 FROM vote WHERE post = id AND weight < 0);
SELECT count(*) FROM (SELECT voter FROM vote WHERE weight = 1 EXCEPT SELECT karma FROM member);
SELECT author, body FROM post ORDER BY body, score DESC LIMIT 2 OFFSET 20000;
UPDATE post SET score = score * 1.5 + topic WHERE id % 3 = 1;
DELETE FROM vote WHERE weight = 0 AND voter % 2 = 0;
SELECT count(*), round(avg(score), 3) FROM post WHERE author BETWEEN 'u2' AND 'u7';
