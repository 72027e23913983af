-- Settings that change results are honoured by native operators and kernels.
CREATE TABLE t (id INT, k INT, a DECIMAL(38,20), b DECIMAL(30,12), x DOUBLE, c CHAR(4)) USING parquet;
INSERT INTO t VALUES (1, 1, 123456789012345678.12345678901234567891, 3.000000000007, 1.5, 'a'), (2, NULL, -0.00000000000000000005, -0.000000000003, 2.5, 'ab '), (3, 2, 7, 999999999999999999.999999999999, NULL, NULL);
SET spark.sql.decimalOperations.allowPrecisionLoss=false;
SET spark.sql.legacy.decimal.retainFractionDigitsOnTruncate=true;
SET spark.sql.legacy.nullInEmptyListBehavior=true;
SET spark.sql.legacy.statisticalAggregate=true;
SET spark.sql.legacy.integerGroupingId=true;
SET spark.sql.readSideCharPadding=false;
SET spark.sql.caseSensitive=true;
SELECT try_add(a, b), try_multiply(a, b), try_divide(a, b), a % b, try_cast(a AS DECIMAL(38,30)) > b, length(c), c = 'a', k IN (SELECT k FROM t WHERE false) FROM t;
SELECT a * b FROM t;
SELECT k, grouping_id(), stddev(x), variance(x), avg(b) FROM t GROUP BY ROLLUP (k);
SET spark.sql.legacy.raiseErrorWithoutErrorClass=true;
SELECT assert_true(id < 3, 'too large') FROM t;
SET spark.sql.codegen.wholeStage=false;
SET spark.sql.codegen.factoryMode=NO_CODEGEN;
SELECT k, sum(b / id), max(round(x)), min(log(x)), max(hash(a, x, c)) FROM t GROUP BY k;
