-- A row that Spark does not evaluate raises no error: past a limit, or after a null conjunct.
CREATE TABLE t USING parquet AS SELECT /*+ COALESCE(1) */ id, 10 - id AS d, CASE WHEN id != 10 THEN id END AS n FROM range(0, 100, 1, 1);
SELECT id DIV d FROM t LIMIT 10;
SELECT id DIV d FROM t LIMIT 11;
SELECT id FROM t WHERE id DIV d > 0 LIMIT 5;
SELECT id FROM t WHERE id DIV d > 0 LIMIT 6;
SELECT sum(q) FROM (SELECT id DIV d AS q FROM t WHERE id DIV d < 3 LIMIT 4);
SELECT id FROM t WHERE coalesce(n, n + 1) + 1 > 0 AND id DIV d > 0;
