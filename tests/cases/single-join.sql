-- A correlated scalar subquery without an aggregate must give at most one row for each outer row.
CREATE TABLE t USING parquet AS SELECT id FROM range(0, 40, 1, 1);
CREATE TABLE r USING parquet AS SELECT id DIV 2 + 10 AS k, id AS v FROM range(0, 40, 1, 1);
SELECT id, (SELECT v FROM r WHERE k = id AND (v + id) % 2 = 0) FROM t;
SELECT id, (SELECT v FROM r WHERE k = id) FROM t;
SELECT id, (SELECT v FROM r WHERE k = id) FROM t LIMIT 10;
SELECT id, (SELECT v FROM r WHERE v > id + 37) FROM t WHERE id > 0;
SET spark.sql.autoBroadcastJoinThreshold = -1;
SELECT id, (SELECT v FROM r WHERE k = id AND (v + id) % 2 = 0) FROM t WHERE id < 15;
SELECT id, (SELECT v FROM r WHERE k = id) FROM t WHERE id < 11;
