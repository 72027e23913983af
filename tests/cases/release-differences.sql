-- Inputs for which releases of Spark disagree with one another. See translate/Differences.scala.
CREATE TABLE t USING parquet AS SELECT
  CAST(id AS INT) AS i, id % 2 AS k, CAST(d AS DOUBLE) AS d, s, CAST(s AS BINARY) AS b,
  timestamp_micros(micros) AS ts, CAST(n AS INT) AS n
FROM VALUES
  (1, '0.0', 'a😀b,c:d', 1234567890123456789, 2147483647),
  (2, '-0.0', 'abc', -1, -2147483648),
  (3, 'NaN', '', 4102444800000001, 0),
  (4, '1e-20', '$', 0, -3),
  (5, '1e200', '😀😀x', NULL, 2),
  (6, '-0.0', NULL, 86400000000, NULL),
  (7, NULL, '0e50', 1, 1) AS v(id, d, s, micros, n);

SELECT i, CAST(ts AS INT), CAST(ts AS SMALLINT), CAST(ts AS TINYINT) FROM t;
SELECT i, CAST(ts AS DECIMAL(25, 6)) FROM t;
SELECT i, CAST(make_dt_interval(n * 0 + 100000000) AS DECIMAL(25, 6)) FROM t;
SELECT i, try_cast(s AS DECIMAL(10, 2)) FROM t;
SELECT i, date_trunc('second', timestamp_micros(-9223372036854775807 + i)) FROM t;
SELECT i, date_trunc('millisecond', timestamp_micros(-9223372036854775807 + i)) FROM t;

SELECT i, map(d, 1, -d, 2) FROM t WHERE i < 3;
SELECT i, map_from_arrays(array(d), array(1)), transform_keys(map(1, 1), (a, v) -> d) FROM t WHERE i < 3;
SELECT i, array_distinct(array(d, -d)), array_union(array(d), array(-d)) FROM t;
SELECT i, array_intersect(array(d), array(-d)), array_except(array(d), array(-d)) FROM t;
SELECT i, arrays_overlap(array(d), array(-d)), array_append(array(i, n), n) FROM t;
SELECT i, slice(array(1, 2, 3), 2, n) FROM t WHERE n >= 0;
SELECT i, try_element_at(array(1, 2, 3), n) FROM t WHERE n <> 0 AND n > -5;

SELECT i, split(s, '', 2), split(s, ',', 2) FROM t;
SELECT i, str_to_map(s, ';', '') FROM t WHERE i < 3;
SELECT i, try_to_number(s, '$999') FROM t;
SELECT i, regexp_instr(s, 'b'), regexp_replace(s, '.', '-', 3), regexp_replace(s, 'b', '-') FROM t;
SELECT i, overlay(s, '!', n), overlay(s, '!', 2, n), overlay(s, '!', 2, 1) FROM t;
SELECT i, substring(b, 2, n), substring(b, 2) FROM t WHERE n > -5;
SELECT i, lpad(s, n, ''), rpad(s, n, 'x'), lpad(b, n, X'') FROM t WHERE n BETWEEN 0 AND 5;
SELECT i, lpad(s, n, 'x'), rpad(s, n, '') FROM t WHERE n BETWEEN -5 AND 5;
SELECT i, translate(s, 'ab', concat(chr(0), 'y')), translate(s, 'abc', 'x'), mask(s, 'X', 'x', 'n', '*') FROM t;
SELECT i, substring_index(s, ',', n) FROM t;

SELECT i, asinh(d) = d, acosh(1 + d) = 0 FROM t WHERE i <= 4;
SELECT i, ceil(d), floor(d) FROM t WHERE i <> 5;
SELECT i, ceil(d), floor(-d) FROM t WHERE i = 5;

SELECT collect_set(i * 1000003) FROM (SELECT /*+ REPARTITION(1) */ i FROM t);
SELECT size(collect_set(d)), mode(d) FROM t;
SELECT i, var_pop(d), covar_pop(d, d), kurtosis(d) FROM t GROUP BY i;
SELECT percentile(d, 0.3), percentile(n, array(0.1, 0.55)), median(i) FROM t WHERE NOT isnan(d);
