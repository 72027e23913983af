import org.apache.spark.sql.api.java.UDF1;

/** A user's own function. Spark runs those of Java and of Scala alike, as a ScalaUDF. */
public class DeviceOf implements UDF1<String, String> {
  @Override
  public String call(String agent) {
    if (agent.contains("iPhone") || agent.contains("Android")) return "phone";
    return agent.startsWith("Mozilla") ? "desktop" : "robot";
  }
}
