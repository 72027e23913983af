import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/** A format that builds on Parquet's, as those of table formats do. */
public class OtherParquet extends ParquetFileFormat {}
