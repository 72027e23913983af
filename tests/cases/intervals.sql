-- Arithmetic, fields and casts of intervals, whose overflows are errors in every mode.
CREATE TABLE counts (id INT, months INT, seconds DECIMAL(19, 6), n INT, x DOUBLE, c DECIMAL(10, 3)) USING parquet;
INSERT INTO counts VALUES
  (1, 14, 93784.5, 4, 0.25, 1.5),
  (2, -5, -0.000005, 2, -0.5, -0.1),
  (3, 0, 0, -7, 1e-3, 0.001),
  (4, -1211, -34646399.999999, -1, 3.3, 99.999),
  (5, NULL, NULL, NULL, NULL, NULL),
  (6, 2147483647, 9223372036854.775807, 1, 1, 1),
  (7, -2147483648, -9223372036854.775808, 1, 1, 1);
CREATE VIEW spans AS SELECT *, CAST(months AS INTERVAL YEAR TO MONTH) ym, CAST(seconds AS INTERVAL DAY TO SECOND) dt FROM counts;
CREATE VIEW t AS SELECT * FROM spans WHERE id <= 5;
CREATE VIEW ends AS SELECT * FROM spans WHERE id > 5;
SELECT id, -ym, -dt, abs(ym), abs(dt), ym + INTERVAL 1 YEAR, ym - make_ym_interval(n, n), dt + INTERVAL 1 HOUR, dt - make_dt_interval(n, n, n, c), ym * n, ym * x, ym * c, ym / n, ym / x, ym / c, dt * n, dt * CAST(x AS FLOAT), dt * c, dt / n, dt / x, dt / c FROM t;
SELECT id, extract(YEAR FROM ym), extract(MONTH FROM ym), extract(DAY FROM dt), extract(HOUR FROM dt), extract(MINUTE FROM dt), extract(SECOND FROM dt), CAST(ym AS INT), CAST(dt AS BIGINT), try_cast(dt AS INT), try_cast(ym AS TINYINT), CAST(dt AS DECIMAL(20, 2)), CAST(ym AS DECIMAL(12, 1)), try_cast(CAST(dt AS INTERVAL HOUR) AS DECIMAL(3, 0)), ym / 3, dt / 1.0 FROM spans;
SELECT id, CAST(ym AS STRING), CAST(CAST(ym AS INTERVAL YEAR) AS STRING), CAST(CAST(ym AS INTERVAL MONTH) AS STRING), CAST(dt AS STRING), CAST(CAST(dt AS INTERVAL DAY) AS STRING), CAST(CAST(dt AS INTERVAL DAY TO MINUTE) AS STRING), CAST(CAST(dt AS INTERVAL HOUR) AS STRING), CAST(CAST(dt AS INTERVAL HOUR TO SECOND) AS STRING), CAST(CAST(dt AS INTERVAL MINUTE TO SECOND) AS STRING), CAST(CAST(dt AS INTERVAL SECOND) AS STRING) FROM spans;
SELECT id, CAST(n AS INTERVAL YEAR), CAST(n AS INTERVAL YEAR TO MONTH), CAST(n AS INTERVAL DAY), CAST(n AS INTERVAL HOUR TO MINUTE), CAST(c AS INTERVAL YEAR), CAST(c AS INTERVAL SECOND), try_cast(n * 100000000L AS INTERVAL DAY), make_interval(n, 1, n, 1, n, 1, c), try_make_interval(n * 100000000) FROM t;
SELECT ym + ym FROM ends;
SELECT -dt FROM ends;
SELECT dt / (n - 2) FROM t;
SELECT ym * 1.5D FROM ends;
