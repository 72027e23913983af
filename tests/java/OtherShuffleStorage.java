import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.api.ShuffleExecutorComponents;
import org.apache.spark.shuffle.api.ShuffleMapOutputWriter;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleExecutorComponents;

/** Stands for a third party's shuffle I/O plugin, and counts the map outputs that it is given. */
public class OtherShuffleStorage extends LocalDiskShuffleDataIO {
  public static final AtomicInteger outputs = new AtomicInteger();

  private final SparkConf conf;

  public OtherShuffleStorage(SparkConf conf) {
    super(conf);
    this.conf = conf;
  }

  @Override
  public ShuffleExecutorComponents executor() {
    return new LocalDiskShuffleExecutorComponents(conf) {
      @Override
      public ShuffleMapOutputWriter createMapOutputWriter(int shuffle, long map, int partitions) {
        outputs.incrementAndGet();
        return super.createMapOutputWriter(shuffle, map, partitions);
      }
    };
  }
}
