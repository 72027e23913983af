-- Collecting, percentile, statistical and picking aggregates, over groups of every size.
CREATE TABLE t USING orc AS
SELECT id, CAST(log2(id + 1) AS INT) AS g, nullif(CAST(hash(id) % 50 AS INT), 7) AS i,
  IF(id % 9 = 0, NULL, xxhash64(id % 700)) AS l,
  CASE WHEN id % 97 = 0 THEN double('NaN') WHEN id % 13 != 0 THEN hash(id) % 1000 / 8 END AS x,
  CAST(hash(id, 1) % 9999 / 100 AS DECIMAL(9, 2)) AS m, CAST(xxhash64(id) AS DECIMAL(30, 4)) AS wide,
  nullif(concat(repeat('long text ', CAST(id % 3 AS INT)), id % 11), '4') AS s,
  date_add(DATE '2020-01-01', CAST(id % 400 AS INT)) AS d, make_dt_interval(0, 0, 0, id % 50) AS span,
  named_struct('a', id % 4, 'b', array(string(id % 3))) AS r
FROM range(0, 3000, 1, 1);
SELECT g, collect_list(i), collect_list(s), collect_list(wide), collect_list(r), collect_list(x) FILTER (WHERE i > 0) FROM t GROUP BY g;
-- Sets come in Spark's order.
SELECT g, collect_set(i), collect_set(l), collect_set(s), collect_set(d), collect_set(i > 0), collect_set(nanvl(x, 0.1D)) FROM t WHERE g IN (0, 1, 2, 3, 8, 10) GROUP BY g;
SELECT g, size(collect_set(x)), sort_array(collect_set(m)), sort_array(collect_set(r)) FROM t GROUP BY g;
SELECT g, mode(IF(id % 5 < 3, 'the commonest text', s)), mode(i, true), mode() WITHIN GROUP (ORDER BY m DESC) FROM t WHERE g > 4 GROUP BY g;
SELECT g, median(i), percentile(x, array(0, 0.3, 0.999, 1)), percentile(l, 0.37), percentile(m, 0.5), percentile(wide, 0.1), percentile_cont(0.2) WITHIN GROUP (ORDER BY i DESC), percentile_disc(0.6) WITHIN GROUP (ORDER BY m) FROM t GROUP BY g;
SELECT g, percentile_approx(i, array(0.9, 0, 0.5)), percentile_approx(x, 0.4, 20), percentile_approx(m, 0.5, 7), percentile_approx(d, 0.5), percentile_approx(l, 0.77, 100) FROM t GROUP BY g;
SELECT g, approx_count_distinct(id), approx_count_distinct(s), approx_count_distinct(x, 0.2), approx_count_distinct(wide, 0.02), approx_count_distinct(r) FROM t GROUP BY g;
SELECT g, skewness(i), kurtosis(m), corr(i, m), covar_pop(i, id), covar_samp(id, m), regr_slope(i, m), regr_intercept(m, i), regr_r2(i, m), regr_sxy(i, m), regr_sxx(i, m) FROM t GROUP BY g;
SELECT g, min(r), max(r), max(struct(x, id)), max_by(s, i), min_by(r, x), max_by(id, r), min_by(wide, s), bit_and(i), bit_or(l), bit_xor(tinyint(i)), sum(span), max(span) FROM t GROUP BY g;
SELECT g, listagg(s), listagg(s, ', ') WITHIN GROUP (ORDER BY s DESC), listagg(s, '/') WITHIN GROUP (ORDER BY i DESC NULLS FIRST, x) FROM t GROUP BY g;
SELECT * FROM (SELECT g, s, m, id FROM t) PIVOT (sum(m), count(id) FOR s IN ('0', 'long text 1', 'none', NULL AS missing));
SELECT collect_list(i), collect_set(s), median(i), percentile_approx(i, 0.5), approx_count_distinct(i), max_by(s, i), listagg(s), mode(i), bit_and(i) FROM t WHERE id % 10 = 11;
SELECT id, collect_list(s) OVER (PARTITION BY g ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING), median(i) OVER (PARTITION BY g), max_by(s, i) OVER (PARTITION BY g ORDER BY id), approx_count_distinct(i) OVER (PARTITION BY g ORDER BY id) FROM t WHERE id < 300;
-- A value that can fail is computed only for the row that is picked.
SELECT g, first(100 DIV (id - 9)), min_by(concat(s, 100 DIV (id - 9)), id), max_by(int(string(id)), i) FILTER (WHERE id > 20) FROM t GROUP BY g;
