-- Native operators raise no error past a limit that Spark runs, or that Spark's operators feed.
CREATE TABLE t USING parquet AS SELECT id, 10 - id AS d FROM range(0, 100, 1, 1);
SELECT array(id) FROM t WHERE id DIV d >= 0 LIMIT 5;
SELECT array(id) FROM t WHERE id DIV d >= 0 LIMIT 11;
SELECT xpath_int(concat('<a>', id, '</a>'), 'a') FROM t WHERE id DIV d >= 0 LIMIT 5;
SET spark.sne.sparkOperators = CollectLimit,LocalLimit,GlobalLimit;
SELECT id DIV d FROM t LIMIT 10;
SELECT sum(id) FROM (SELECT id FROM t WHERE id DIV d >= 0 LIMIT 5);
