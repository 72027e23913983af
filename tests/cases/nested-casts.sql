-- Casts among nested types, and from them to strings.
CREATE TABLE t USING orc AS
SELECT id, IF(id % 5 = 0, NULL, slice(array(id, NULL, id * 100, -1), 1, CAST(id % 6 AS INT))) AS a, array(string(id), IF(id = 9, 'x', ' 7 '), NULL) AS s,
  IF(id % 4 = 0, NULL, map(id, array(id / 8, NULL), 1000, NULL)) AS m, map_filter(map('k', id), (k, v) -> v > 3) AS sparse,
  IF(id % 7 = 0, NULL, named_struct('d', CAST(nullif(id, 2) / 1e8 AS DECIMAL(30, 10)), 'when', array(timestamp_seconds(id * 1e6)), 'bytes', binary(string(id)),
    'inner', IF(id % 3 = 0, NULL, named_struct('b', id > 5, 'day', date_from_unix_date(CAST(id AS INT)))))) AS r
FROM range(0, 20, 1, 1);
SELECT CAST(a AS ARRAY<DOUBLE>), CAST(a AS ARRAY<STRING>), CAST(array(a, a) AS ARRAY<ARRAY<DECIMAL(25, 1)>>), CAST(m AS MAP<STRING, ARRAY<INT>>), CAST(array(NULL, IF(id < 0, NULL, NULL)) AS ARRAY<INT>),
  CAST(r AS STRUCT<p: DOUBLE, q: ARRAY<DATE>, s: STRING, t: STRUCT<u: INT, v: STRING>>), CAST(struct(id, a) AS STRUCT<p: BIGINT, q: ARRAY<BIGINT>>),
  try_cast(a AS ARRAY<TINYINT>), try_cast(s AS ARRAY<INT>), try_cast(struct(s, id * 20) AS STRUCT<p: ARRAY<DOUBLE>, q: TINYINT>), try_cast(sparse AS MAP<STRING, BOOLEAN>),
  string(a), string(s), string(m), string(sparse), string(r), string(array(r, NULL)), string(struct(NULL, m)), try_cast(r AS STRING) FROM t;
SELECT CAST(a AS ARRAY<TINYINT>) FROM t;
SELECT CAST(struct(s) AS STRUCT<p: ARRAY<INT>>) FROM t;
