-- A row that Spark does not evaluate raises no error: past a limit, after a null conjunct,
-- or dropped by a filter or a join before its column is used.
CREATE TABLE t USING parquet AS SELECT /*+ COALESCE(1) */ id, 10 - id AS d, CASE WHEN id != 10 THEN id END AS n FROM range(0, 100, 1, 1);
SELECT id DIV d FROM t LIMIT 10;
SELECT id DIV d FROM t LIMIT 11;
SELECT id FROM t WHERE id DIV d > 0 LIMIT 5;
SELECT id FROM t WHERE id DIV d > 0 LIMIT 6;
SELECT sum(q) FROM (SELECT id DIV d AS q FROM t WHERE id DIV d < 3 LIMIT 4);
SELECT id FROM t WHERE coalesce(n, n + 1) + 1 > 0 AND id DIV d > 0;
CREATE TABLE keys USING parquet AS SELECT id FROM range(100) WHERE id != 10;
SELECT id, sum(id) / sum(d) FROM t GROUP BY id HAVING sum(d) != 0;
SELECT id, sum(id) / sum(d) AS r FROM t GROUP BY id HAVING sum(d) + 0 != 0 AND r > 1;
SELECT id, sum(id) / sum(d) FROM t GROUP BY id HAVING sum(d) < 5;
SELECT /*+ BROADCAST(keys) */ q FROM (SELECT id, id DIV d AS q FROM t) s JOIN keys ON s.id + 0 = keys.id;
SELECT /*+ BROADCAST(a, b) */ q FROM (SELECT id, id DIV d AS q FROM t) s JOIN t a ON s.id = a.id JOIN keys b ON a.id + 0 = b.id;
SELECT /*+ BROADCAST(keys) */ q FROM (SELECT id, id DIV d AS q FROM t) s JOIN keys ON s.id * keys.id < 10 AND keys.id > 0;
-- A test for null of a whole expression comes last, unless that can make a value of a null.
SELECT id FROM t WHERE (id DIV d) IS NOT NULL AND d + 0 != 0;
SELECT id FROM t WHERE (CASE WHEN d != 0 THEN id + 1 END) IS NOT NULL AND id DIV d > 0;
-- A join's condition is not tested past a row's first match. Key 0 fails only on its middle row.
CREATE TABLE divisors USING parquet AS SELECT id DIV 3 AS k, CAST(id != 1 AS BIGINT) AS d FROM range(0, 30, 1, 1);
SELECT id FROM t LEFT SEMI JOIN divisors r ON id = k AND id DIV r.d >= 0;
SELECT id FROM t LEFT ANTI JOIN divisors r ON id = k AND id DIV r.d >= 0;
SELECT id FROM t WHERE id > 90 OR EXISTS (SELECT 1 FROM divisors r WHERE id = k AND id DIV r.d >= 0);
SELECT id FROM t LEFT SEMI JOIN divisors r ON id DIV r.d >= k;
SELECT /*+ MERGE(r) */ id FROM t LEFT SEMI JOIN divisors r ON id = k AND id DIV r.d >= 0;
SELECT /*+ SHUFFLE_HASH(r) */ id FROM t LEFT ANTI JOIN divisors r ON id = k AND id DIV r.d >= 0;
SELECT /*+ SHUFFLE_HASH(r) */ id FROM (SELECT * FROM t WHERE id < 3) LEFT SEMI JOIN divisors r ON id = k AND id DIV r.d >= 0;
SELECT id FROM t LEFT SEMI JOIN divisors r ON id = k AND id DIV r.d > 0;
-- Nor past a limit.
SELECT /*+ BROADCAST(r) */ l.id FROM t l JOIN t r ON l.id = r.id AND l.id DIV r.d >= 0 LIMIT 10;
SELECT /*+ BROADCAST(r) */ l.id FROM t l JOIN t r ON l.id = r.id AND l.id DIV r.d >= 0 LIMIT 11;
SELECT /*+ BROADCAST(r) */ l.id, r.d FROM t l LEFT JOIN t r ON l.id = r.id AND l.id DIV r.d > 0 LIMIT 8;
SELECT /*+ BROADCAST(r) */ id FROM t l LEFT SEMI JOIN t r ON l.id = r.id AND l.id DIV r.d > 0 LIMIT 4;
-- Expand gives all copies of a row before the next row's.
SELECT count(*) FROM (SELECT id FROM (SELECT id, d, id + 1 AS e FROM t) UNPIVOT (v FOR name IN (d, e)) WHERE id DIV v > -99 LIMIT 16);
SELECT count(*) FROM (SELECT id FROM (SELECT id, d, id + 1 AS e FROM t) UNPIVOT (v FOR name IN (d, e)) WHERE id DIV v > -99 LIMIT 21);
-- A top-N evaluates its first key only to compare rows; a full sort does for every row.
CREATE TABLE long USING parquet AS SELECT id FROM range(0, 5000, 1, 1);
SELECT id FROM t WHERE d = 0 ORDER BY id DIV d LIMIT 5;
SELECT id FROM t WHERE d = 0 ORDER BY id DIV d, d DIV d LIMIT 5;
SELECT id FROM t WHERE d IN (0, 1) ORDER BY id DIV d LIMIT 5;
SELECT id FROM t WHERE d = 0 SORT BY id DIV d;
-- ordered
SELECT id FROM long WHERE id + 0 = 3 OR id + 0 > 4995 ORDER BY id + 1 DESC LIMIT 9;
