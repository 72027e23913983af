import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.SortShuffleManager;

/** Stands for a third party's shuffle manager, and counts the map outputs that it is given. */
public class OtherShuffleManager extends SortShuffleManager {
  public static final AtomicInteger outputs = new AtomicInteger();

  public OtherShuffleManager(SparkConf conf) {
    super(conf);
  }

  @Override
  public <K, V> ShuffleWriter<K, V> getWriter(
      ShuffleHandle handle, long mapId, TaskContext task, ShuffleWriteMetricsReporter metrics) {
    outputs.incrementAndGet();
    return super.getWriter(handle, mapId, task, metrics);
  }
}
