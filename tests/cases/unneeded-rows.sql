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
