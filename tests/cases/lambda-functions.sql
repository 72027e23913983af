-- Lambda functions: captured columns, nesting, more elements than a batch has rows, and bodies that can fail.
CREATE TABLE t USING orc AS
SELECT id, x, a, b, transform(a, i -> concat('a word long enough ', i)) AS s, IF(id % 8 = 1, NULL, array(b, NULL, slice(a, 1, 9))) AS n, concat('w', id % 4) AS w
FROM (SELECT CAST(id AS INT) AS id, IF(id % 17 = 5, NULL, CAST(id % 9 - 4 AS INT)) AS x,
    IF(id % 11 = 0, NULL, transform(slice(sequence(1, 2100), 1, IF(id = 7, 2100, IF(id % 10 = 3, 300, CAST(id % 6 AS INT)))),
      i -> IF(id % 3 = 0 AND (i + id) % 4 = 0, NULL, CAST((i * i * 7 + id) % 9 - 4 AS INT)))) AS a,
    IF(id % 13 = 0, NULL, slice(array(2, 0, NULL, -1), CAST(id % 3 + 1 AS INT), CAST(id % 4 AS INT))) AS b
  FROM range(0, 80, 1, 1));
SELECT transform(a, e -> e), transform(a, e -> 1), transform(a, (e, i) -> e * i + x), transform(s, e -> concat(upper(w), e)), transform(a, e -> NULL), transform(b, e -> struct(e, w, b)),
  filter(a, e -> e > x), filter(s, (e, i) -> i % 2 = 0), filter(a, e -> x IS NOT NULL), filter(a, e -> array_contains(b, e)), zip_with(a, b, (p, q) -> coalesce(p, q)), zip_with(b, s, (p, q) -> struct(p, q)),
  transform(n, r -> transform(r, (e, i) -> e + size(r) + x + i)), filter(n, r -> exists(r, e -> e = x)), transform(b, e -> filter(a, v -> v > e)), transform(array(1, 2), e -> e > x),
  transform(s, e -> array_position(s, e)) FROM t;
SELECT exists(a, e -> e > 3), exists(s, e -> e LIKE '%-1'), exists(a, e -> e + x > 3), forall(a, e -> e > -4), forall(a, e -> e * x < 9), forall(b, e -> NULL),
  aggregate(a, 0, (sum, e) -> sum + e), aggregate(a, x, (sum, e) -> sum + coalesce(e, id), sum -> concat(w, sum)), reduce(s, w, (text, e) -> substr(concat(e, text), 1, 50)),
  aggregate(s, 'a start that is long', (text, e) -> IF(e LIKE '%2', e, text)), aggregate(b, CAST(array() AS ARRAY<INT>), (seen, e) -> array_prepend(seen, e), seen -> seen IS NULL),
  aggregate(a, named_struct('n', 0, 'sum', 0D), (r, e) -> named_struct('n', r.n + 1, 'sum', r.sum + nvl(e, 0)), r -> try_divide(r.sum, r.n)),
  aggregate(n, 0, (sum, r) -> sum + nvl(aggregate(r, x, (part, e) -> greatest(part, e)), 0)) FROM t;
SELECT id FROM t WHERE exists(a, e -> e = x) AND size(filter(s, e -> e > w)) = 0;
SELECT transform(b, e -> IF(e = 0, -0.0D, e * 0.0D)) AS k, count(*) FROM t GROUP BY k;
-- Each of these would divide by zero for an element or a row that Spark skips.
SELECT exists(b, e -> 4 DIV e = 2), forall(b, e -> 4 DIV e < 0), transform(a, e -> id DIV (id % 11)), aggregate(a, id DIV (id % 11), (sum, e) -> sum),
  aggregate(a, 0, (sum, e) -> sum, sum -> id DIV (id % 11)), zip_with(a, array(id DIV (id % 11)), (p, q) -> q),
  transform(b, e -> array_repeat(8 DIV e, nullif(e, 0))) FROM t WHERE id % 3 = 0;
SELECT transform(b, e -> 4 DIV e) FROM t;
SELECT exists(b, e -> 4 DIV e = 7) FROM t;
SET spark.sql.legacy.followThreeValuedLogicInArrayExists = false;
SELECT exists(a, e -> e > 3), exists(a, e -> e + x > 3) FROM t;
