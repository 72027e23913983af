import java.util.List;
import org.apache.spark.sql.api.java.UDF1;

/** A user's function that makes a nested value, and fails on text that is no number. */
public class Digits implements UDF1<String, List<Integer>> {
  @Override
  public List<Integer> call(String text) {
    return text.chars().mapToObj(digit -> Integer.parseInt(Character.toString(digit))).toList();
  }
}
