-- Map functions, with null and empty maps, null values, and keys that repeat or are null.
CREATE TABLE t USING orc AS
SELECT id, k, a, IF(id % 7 = 0, NULL, map_from_arrays(transform(ids, i -> concat('a key that is long ', i)), transform(ids, i -> nullif(i % 3, 0)))) AS m,
  IF(id % 5 = 0, NULL, map_from_arrays(transform(ids, i -> concat('a key that is long ', 5 - i)), ids)) AS n,
  map_from_arrays(transform(ids, i -> array(i * 0.5D)), transform(ids, i -> struct(i, k))) AS nested
FROM (SELECT CAST(id AS INT) AS id, IF(id % 9 = 0, NULL, concat('a key that is long ', id % 5)) AS k, array(id % 2, id % 3, id % 4) AS a,
    slice(sequence(2100, 0), IF(id = 8, 1, IF(id % 10 = 1, -30, -5)), IF(id % 10 = 1 OR id = 8, 2101, CAST(id % 6 AS INT))) AS ids FROM range(0, 45, 1, 1));
SELECT size(m), m[k], element_at(n, 'a key that is long 3'), try_element_at(m, k), nested[array(id % 3 * -0.0D + 2)], map(1, 'one', 2, NULL)[id], map_keys(m), map_values(nested), map_entries(m), map_contains_key(n, k),
  map('p', id, 'q', NULL), map(id, k, -1, 'z'), map(IF(id % 2 = 0, -0.0D, double('NaN')), a), map_from_arrays(map_keys(n), reverse(map_values(n))), map_from_entries(reverse(map_entries(nested))),
  map_from_entries(array(struct(id, k), IF(id % 4 = 0, NULL, struct(-1 AS id, k)))), map_concat(m, map('p', id)),
  map_filter(m, (key, v) -> v > 1 OR key = k), transform_values(m, (key, v) -> concat(key, v + id)), transform_keys(n, (key, v) -> v + id),
  map_zip_with(m, n, (key, p, q) -> struct(key, p, q)), map_zip_with(nested, map(array(1.5D), id), (key, p, q) -> nvl(p.i, q)) FROM t;
-- Spark sorts a map by reading what lies under its null values, which only a shuffle makes zero.
SELECT map_entries(m), map_entries(n), array(nested), count(*) FROM (SELECT /*+ REPARTITION(1) */ * FROM t) GROUP BY m, n, array(nested);
-- The second map would have a null key where the first is null.
SELECT map_zip_with(m, map(IF(id % 7 = 0, NULL, 'p'), 1), (key, p, q) -> q) FROM t;
SELECT map(k, 1) FROM t;
SELECT map_from_arrays(a, a) FROM t;
SELECT map_from_arrays(array(1, 2), map_keys(m)) FROM t;
SELECT transform_keys(m, (key, v) -> v) FROM t;
SET spark.sql.mapKeyDedupPolicy = LAST_WIN;
SELECT map_entries(map(id % 2, 'first', id % 3, k, 0, 'last')), map_entries(map_concat(m, n, m)), map_entries(map_from_arrays(a, array(1, NULL, 3))),
  map_entries(map_from_entries(arrays_zip(a, a))), map_entries(transform_keys(n, (key, v) -> v % 4)), map_entries(map(id * -0.0D, 1, 0.0D, 2)) FROM t;
