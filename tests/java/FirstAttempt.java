import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF2;

/** A function that gives its first argument, but in a task's first attempt does as the second says. */
public class FirstAttempt implements UDF2<Long, String, Long> {
  @Override
  public Long call(Long value, String fault) throws InterruptedException {
    TaskContext task = TaskContext.get();
    if (task.attemptNumber() > 0 || fault == null) return value;
    while (fault.equals("stall") && !task.isInterrupted()) Thread.sleep(50);
    throw new IllegalStateException("The first attempt fails");
  }
}
