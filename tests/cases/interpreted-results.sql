-- Inputs for which Spark's interpreter and its generated code give different results.
CREATE TABLE t USING parquet AS
SELECT id, array(1, 2, id) AS a, 2147483647 - int(id) AS most, 12890 + int(id) AS seconds FROM range(4);
SELECT id, explode_outer(slice(a, 3, most)) FROM t;
SELECT id, explode_outer(slice(filter(a, e -> e >= 0), 3, most)) FROM t;
SELECT stack(1, slice(transform(a, e -> e + 1), 3, most)) FROM t;
SELECT try_make_timestamp_ntz(2020, 2, 16, 23, 59, seconds) FROM t;
SELECT transform(a, e -> try_make_timestamp_ntz(2020, 2, 16, 23, 59, seconds)) FROM t;
SET spark.sql.codegen.wholeStage=false;
SELECT id, explode_outer(slice(a, 3, most)) FROM t;
SET spark.sql.codegen.factoryMode=NO_CODEGEN;
SELECT try_make_timestamp_ntz(2020, 2, 16, 23, 59, seconds) FROM t;
