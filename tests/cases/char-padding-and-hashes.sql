-- CHAR values are padded when read and compared; hashes match bit for bit on every type.
CREATE TABLE t (id INT, c CHAR(4), w CHAR(14), b TINYINT, f FLOAT, d DOUBLE, m DECIMAL(18,2), x DECIMAL(38,0)) USING parquet;
INSERT INTO t VALUES (1, 'ab', 'ab', -1, float('-0.0'), double('-0.0'), -1.28, -128), (2, 'é', '', 0, float('NaN'), double('NaN'), 0, 128), (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL), (4, 'abcd', 'abcdefghijklmn', 127, 1.5, -2.5, 99.99, -18446744073709551617), (5, '', 'x', 5, 0, 0, 1, 0);
SELECT id, c, w, length(c), c = 'ab', c = w, c = 'ab    ', c IN ('ab', 'é') FROM t;
SELECT id, hash(b), hash(f), hash(d), hash(m), hash(x), hash(id > 2, w, NULL, smallint(b)) FROM t;
SELECT id, xxhash64(b), xxhash64(f), xxhash64(d), xxhash64(m), xxhash64(x), xxhash64(id > 2, w, NULL, bigint(b)) FROM t;
