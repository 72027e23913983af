import java.util.List;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;

/** Spark's external shuffle service, whose own launcher listens on every interface: PORT HOST... */
public class LoopbackShuffleService {
  public static void main(String[] arguments) throws Exception {
    TransportConf conf = new TransportConf("shuffle", MapConfigProvider.EMPTY);
    for (int i = 1; i < arguments.length; i++) {
      new TransportContext(conf, new ExternalBlockHandler(conf, null), true)
          .createServer(arguments[i], Integer.parseInt(arguments[0]), List.of());
    }
    Thread.currentThread().join();
  }
}
