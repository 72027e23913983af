-- Sorts, windows and group limits over many batches, with partitions of every size and keys of every type.
CREATE TABLE t USING parquet AS SELECT id, CAST(sqrt(pmod(hash(id), 90000)) AS INT) AS g, nullif(pmod(hash(id, 1), 400), 7) - 200 AS k, nullif(concat('a long common prefix ', pmod(hash(id, 2), 50)), 'a long common prefix 3') AS s, CASE pmod(hash(id, 3), 40) WHEN 0 THEN NULL WHEN 1 THEN double('-0.0') WHEN 2 THEN 0D ELSE hash(id, 4) / 7e3 END AS f, CAST(hash(id, 5) / 100 AS DECIMAL(12,2)) AS m, CAST(xxhash64(id) AS DECIMAL(25,0)) * 1000 AS w, date_add(DATE'2020-01-01', pmod(hash(id, 6), 900)) AS d FROM range(0, 60000, 1, 3);
-- ordered
SELECT id, s FROM t WHERE id % 9 = 0 ORDER BY s DESC NULLS FIRST, k % 5, f DESC, id;
-- ordered
SELECT id + 1, w FROM t ORDER BY k DESC NULLS FIRST, w LIMIT 400 OFFSET 3;
-- ordered
SELECT id FROM t ORDER BY k NULLS LAST, d DESC, id LIMIT 20;
SELECT sum(id), count(*) FROM (SELECT id FROM t ORDER BY f, id LIMIT 5000);
SELECT sum(hash(id, a, b, c, e, h, n)) FROM (SELECT id, rank() OVER o AS a, dense_rank() OVER o AS b, percent_rank() OVER o AS c, cume_dist() OVER o AS e, row_number() OVER u AS h, ntile(7) OVER u AS n FROM t WINDOW o AS (PARTITION BY g ORDER BY s DESC), u AS (PARTITION BY f > 0 ORDER BY w));
SELECT sum(hash(id, a, b, c, e, h, n)) FROM (SELECT id, lag(s, 3, 'none') OVER o AS a, lead(f, 2, id) IGNORE NULLS OVER o AS b, lag(k, 2) IGNORE NULLS OVER o AS c, nth_value(s, 3) OVER o AS e, lead(w, 500) OVER o AS h, nth_value(f, 2) IGNORE NULLS OVER (PARTITION BY g ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS n FROM t WINDOW o AS (PARTITION BY g ORDER BY id));
SELECT sum(hash(id, a, b, c, e, h)) FROM (SELECT id, sum(f) OVER o AS a, avg(m) OVER o AS b, max(s) OVER o AS c, sum(w) OVER o AS e, sum(k) OVER o AS h FROM t WINDOW o AS (PARTITION BY g ORDER BY id ROWS BETWEEN 60 PRECEDING AND 2 FOLLOWING));
SELECT sum(hash(id, a, b, c, e)) FROM (SELECT id, sum(f) OVER (PARTITION BY s ORDER BY id) AS a, min(w) OVER (PARTITION BY g ORDER BY k RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS b, sum(m) OVER (PARTITION BY s, g) AS c, count(f) OVER (ORDER BY d) AS e FROM t);
SELECT sum(hash(id, a, b, c, e, h)) FROM (SELECT id, sum(id) OVER (PARTITION BY g ORDER BY k DESC RANGE BETWEEN 40 PRECEDING AND 3 PRECEDING) AS a, count(*) OVER (PARTITION BY g ORDER BY f RANGE BETWEEN 9000 PRECEDING AND 100 FOLLOWING) AS b, max(id) OVER (PARTITION BY g ORDER BY m DESC RANGE BETWEEN 5.25 FOLLOWING AND 900000 FOLLOWING) AS c, count(s) OVER (PARTITION BY g ORDER BY d RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND CURRENT ROW) AS e, count(*) OVER (PARTITION BY g ORDER BY CAST(d AS TIMESTAMP) RANGE BETWEEN INTERVAL 36 HOURS PRECEDING AND CURRENT ROW) AS h FROM t);
SELECT id, r FROM (SELECT id, rank() OVER (PARTITION BY s ORDER BY k DESC) AS r FROM t) WHERE r <= 4;
SELECT id, r FROM (SELECT id, dense_rank() OVER (PARTITION BY g % 5, f > 0 ORDER BY d, s) AS r FROM t) WHERE r <= 3;
SELECT id, r FROM (SELECT id, row_number() OVER (PARTITION BY g ORDER BY w) AS r FROM t) WHERE r = 1;
SELECT id, r FROM (SELECT id, rank() OVER (ORDER BY k NULLS LAST) AS r FROM t) WHERE r < 10;
-- An edge past the end of the key's type wraps or fails, but only for a row whose edge has to move.
CREATE TABLE edge USING parquet AS SELECT * FROM VALUES (2147483640), (2147483644), (2147483645) AS v(k);
SELECT k, count(*) OVER (ORDER BY k RANGE BETWEEN UNBOUNDED PRECEDING AND 5 FOLLOWING) FROM edge;
SELECT k, count(*) OVER (ORDER BY k RANGE BETWEEN CURRENT ROW AND 9 FOLLOWING) FROM edge;
-- A later sort key is evaluated only to break ties.
CREATE TABLE ties USING parquet AS SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 0), (2, 4), (2, 5), (3, 0) AS v(a, b);
-- ordered
SELECT a, b FROM ties ORDER BY a, 20 div b LIMIT 3;
-- ordered
SELECT a, b FROM ties SORT BY a DESC, 20 div b, b + 1;
-- ordered
SELECT id FROM t ORDER BY g DESC, k + 1, id * 2 LIMIT 900;
