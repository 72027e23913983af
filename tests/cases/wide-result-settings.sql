-- Settings that the engine does not honour leave their expressions or operators to Spark.
CREATE TABLE t (id INT, a DECIMAL(10,2), x DOUBLE, s STRING, c VARCHAR(4), m MAP<INT,INT>) USING parquet;
INSERT INTO t VALUES (1, 12345.67, 1.5E20, '1E40', 'a', map(1, 2)), (2, -0.05, -2.5, '12E2', 'ab ', NULL);
SET spark.sql.legacy.allowNegativeScaleOfDecimal=true;
SET spark.sql.legacy.allowHashOnMapType=true;
SET spark.sql.preserveCharVarcharTypeInfo=true;
SELECT id, a * 1E3BD, a + 12E2BD, round(a, -2), try_cast(x AS DECIMAL(38,0)), try_cast(s AS DECIMAL(38,0)), hash(m), upper(c), c = 'ab' FROM t;
SELECT string(a * 1E30BD), sum(id * 1E2BD) FROM t GROUP BY 1;
