import org.apache.spark.sql.execution.columnar.DefaultCachedBatchSerializer;

/** Stands for a serializer whose batches SNE does not know. */
public class OtherCacheSerializer extends DefaultCachedBatchSerializer {}
