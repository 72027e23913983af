import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** Local files that take no more than 1,000 bytes each. */
public class FullDisk extends LocalFileSystem {
  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    FSDataOutputStream file =
        super.create(path, permission, overwrite, bufferSize, replication, blockSize, progress);
    OutputStream limited =
        new FilterOutputStream(file) {
          @Override
          public void write(int value) throws IOException {
            if (file.getPos() >= 1000) throw new IOException("No space left on device");
            file.write(value);
          }
        };
    return new FSDataOutputStream(limited, null);
  }
}
