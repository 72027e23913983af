-- Generators, with null and empty input, and more elements than a batch has rows.
CREATE TABLE t USING orc AS
SELECT id, concat('a row that is number ', id) AS s,
  CASE id % 5 WHEN 0 THEN NULL WHEN 1 THEN array() ELSE transform(sequence(1, IF(id = 7, 5000, id % 4 + 1)), x -> nullif(x, 2)) END AS a,
  IF(id % 3 = 0, NULL, map_filter(map('k', id, 'other key, a long one', NULL), (k, v) -> id % 4 > 0)) AS m,
  IF(id % 4 = 0, array(), array(named_struct('x', id, 'y', array(string(id))), NULL)) AS r
FROM range(0, 2500, 1, 1);
SELECT s, explode(a) FROM t;
SELECT id, posexplode_outer(a) FROM t WHERE id < 2200;
SELECT explode_outer(a) FROM t WHERE id % 5 < 2;
SELECT id, k, v, p, x, e FROM t LATERAL VIEW OUTER posexplode(m) v AS p, k, v LATERAL VIEW OUTER inline(r) w AS x, y LATERAL VIEW OUTER explode(y) z AS e WHERE id < 100;
SELECT count(*), count(x) FROM t LATERAL VIEW inline(r) w AS x, y;
SELECT id, stack(3, s, id, 'b', NULL, 'c') FROM t WHERE id < 1000;
SELECT id % 3, a FROM t WHERE id != 7 EXCEPT ALL SELECT id % 2, a FROM t WHERE id < 500;
SELECT id % 2 FROM t INTERSECT ALL SELECT id % 1 FROM t;
