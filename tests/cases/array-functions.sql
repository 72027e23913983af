-- Array functions on null and empty arrays, null elements, long arrays, and each kind of element.
CREATE TABLE numbers USING orc AS
SELECT CAST(id AS INT) AS id, IF(id % 17 = 5, NULL, CAST(id % 9 - 4 AS INT)) AS x,
  IF(id % 11 = 0, NULL, transform(slice(sequence(1, 2100), 1, IF(id = 7, 2100, IF(id % 10 = 3, 70, CAST(id % 6 AS INT)))),
    i -> IF(id % 3 = 0 AND (i + id) % 4 = 0, NULL, CAST((i * i * 7 + id) % IF(id = 7, 997, 9) - 4 AS INT)))) AS a,
  IF(id % 13 = 0, NULL, transform(slice(sequence(1, 40), 1, IF(id % 20 = 3, 40, CAST(id % 4 AS INT))),
    i -> IF((i + id) % 7 = 0, NULL, CAST((i * 5 + id) % 11 - 4 AS INT)))) AS b
FROM range(0, 70, 1, 1);
CREATE TABLE t USING orc AS
SELECT *, transform(a, i -> try_element_at(reals, pmod(i, 6) + 1)) AS f, transform(b, i -> try_element_at(reals, pmod(i, 6) + 1)) AS g,
  try_element_at(reals, pmod(x, 6) + 1) AS y,
  transform(a, i -> try_element_at(words, pmod(i, 6) + 1)) AS s, transform(b, i -> try_element_at(words, pmod(i, 6) + 1)) AS r,
  try_element_at(words, pmod(x, 6) + 1) AS w,
  transform(a, i -> CAST(i * 1e20BD AS DECIMAL(30, 2))) AS d,
  transform(a, i -> IF(i = 3, NULL, named_struct('f', CAST(try_element_at(reals, pmod(i, 6) + 1) AS FLOAT), 'b', array(i > 0)))) AS n,
  IF(id % 7 = 1, NULL, array(b, IF(id % 5 = 0, NULL, a), array())) AS m
FROM numbers, VALUES (array(0.0D, -0.0D, double('NaN'), double('-inf'), 1.5D, -2.5D),
  array('', 'a', 'a\0', 'the same start, and one end', 'the same start, and another', 'é')) AS pool(reals, words);
SELECT size(a), array_size(s), get(a, x), get(s, 1), get(d, 0), get(n, x), try_element_at(s, -1), try_element_at(n, 2), try_element_at(a, nullif(x, 0)), n.f, n.b,
  array(id, x), array(w, NULL, 'z'), array(a, b), array(NULL, IF(id < 0, NULL, NULL)), array(x > 0), concat(a, b, a), concat(s, r), concat(d, d), reverse(a), reverse(n), flatten(m),
  slice(a, 2, 2), slice(s, nullif(x, 0), id % 5), slice(d, -3, 2147483647), array_repeat(w, x), array_repeat(x, 2), array_repeat(b, id % 3), arrays_zip(a, r, d),
  array_append(a, x), array_prepend(s, w), array_insert(a, nullif(x, 0), id), array_insert(r, -7, w), array_insert(m, 6, b), array_compact(s), array_join(s, ', '), array_join(s, w, '?'), array_join(r, '', w) FROM t;
SELECT array_contains(a, x), array_contains(f, y), array_contains(s, w), array_contains(d, get(d, 1)), array_contains(n, get(n, 2)), array_contains(array(1, 2), x),
  array_position(a, x), array_position(f, y), array_position(s, w), array_position(m, b), array_remove(a, x), array_remove(f, y), array_remove(s, w), array_remove(n, get(n, 0)),
  array_distinct(a), array_distinct(f), array_distinct(s), array_distinct(d), array_distinct(n), array_union(a, b), array_union(f, g), array_union(s, r), array_union(m, array(a)),
  array_intersect(a, b), array_intersect(f, g), array_intersect(s, r), array_except(a, b), array_except(g, f), array_except(s, r), array_except(n, slice(n, 2, 1)),
  arrays_overlap(a, b), arrays_overlap(f, g), arrays_overlap(s, r), arrays_overlap(m, array(b)), array_intersect(b, sequence(0, 2000)) FROM t;
SELECT array_min(a), array_max(a), array_min(f), array_max(f), array_min(s), array_max(s), array_max(d), array_min(n), array_max(m),
  sort_array(a), sort_array(a, false), sort_array(f), sort_array(f, false), sort_array(array_compact(f)), sort_array(s), sort_array(d, false), sort_array(n), sort_array(m, false),
  array_sort(a), array_sort(f), array_sort(s), array_sort(n), array_sort(array_compact(a)),
  array_sort(s, (p, q) -> CASE WHEN p IS NULL AND q IS NULL THEN 0 WHEN p IS NULL THEN -1 WHEN q IS NULL THEN 1 WHEN p > q THEN -5 WHEN p = q THEN 0 ELSE 2 END),
  array_sort(slice(n, 1, 20), (p, q) -> IF(p.f < q.f, 1, IF(q.f < p.f, -1, 0))),
  array_sort(array_compact(s), (p, q) -> CASE WHEN length(p) < length(q) THEN -1 WHEN length(p) > length(q) THEN 1 ELSE 0 END) FROM t;
SELECT sequence(x, id), sequence(id, x, IF(id < x, 2, -3)), sequence(CAST(x AS TINYINT), 3Y), sequence(9223372036854775800, 9223372036854775807, id + 1L), sequence(x, x, 0),
  sequence(date_add(DATE '2020-01-31', x), DATE '2020-02-01'), sequence(DATE '2019-12-01', date_add(DATE '2020-01-31', x), INTERVAL 7 DAYS),
  sequence(CAST(x AS TIMESTAMP), CAST(300 * id + 4 AS TIMESTAMP), INTERVAL 90 MINUTES) FROM t;
-- Keys are compared as bytes, so what the engine packs must meet what Spark packed.
SELECT k, count(*) FROM (SELECT struct(reverse(reverse(s)), concat(d, array()), slice(n, 1, 9999), array_remove(a, 99)) AS k FROM t UNION ALL SELECT struct(s, d, n, a) FROM t) GROUP BY k;
-- Errors, and arguments that a null keeps from being evaluated.
SELECT a[x] FROM t;
SELECT element_at(s, x) FROM t WHERE x != 0;
SELECT try_element_at(a, x) FROM t;
SELECT slice(a, x, 1) FROM t;
SELECT array_insert(a, x, 1) FROM t;
SELECT sequence(1, id, x) FROM t;
SELECT array_insert(a, 1, id DIV (id % 11)), concat(a, array(7 DIV (id % 11))) FROM t;
SET spark.sql.session.timeZone = America/Sao_Paulo;
SET spark.sql.legacy.negativeIndexInArrayInsert = true;
SELECT array_insert(a, nullif(x, 0), id), array_append(a, x), sequence(date_add(DATE '2020-01-31', x), date_add(DATE '2020-02-27', id), INTERVAL 1 MONTH),
  sequence(date_add(DATE '2021-03-31', x), date_add(DATE '2020-02-01', id), INTERVAL -2 MONTHS),
  sequence(date_add(DATE '2017-10-15', x), date_add(DATE '2018-10-15', x), INTERVAL 1 YEAR) FROM t;
