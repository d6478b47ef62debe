package dev.lockstep.diff.bisect;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Row;
import dev.lockstep.model.ValuesCodec;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Rows in a temporary file that only its owner can read, and that goes when closed or killed. */
public final class RowSpillFile implements RowJoin.Rows, AutoCloseable {
  private record File(FileChannel channel, DataOutputStream out) {}

  private @Nullable File file;
  private long rows;

  public void add(Row row) {
    try {
      if (file == null) {
        FileChannel channel =
            FileChannel.open(
                Files.createTempFile("lockstep", ".rows"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        file =
            new File(
                channel,
                new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel))));
      }
      ValuesCodec.write(row.values(), file.out());
      file.out().writeUTF(requireNonNullElse(row.shard(), ""));
      rows++;
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  @Override
  public void forEach(Consumer<Row> action) {
    if (file == null) {
      return;
    }
    try {
      file.out().flush();
      DataInputStream in =
          new DataInputStream(
              new BufferedInputStream(Channels.newInputStream(file.channel().position(0))));
      for (long i = 0; i < rows; i++) {
        action.accept(
            new Row(ValuesCodec.read(in), StringUtils.defaultIfEmpty(in.readUTF(), null)));
      }
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.channel().close();
      }
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  private static LockstepException failed(IOException failure) {
    return new LockstepException(
        "cannot keep rows in "
            + System.getProperty("java.io.tmpdir")
            + ": "
            + failure.getMessage()
            + ". Free some space there, or set -Djava.io.tmpdir in JAVA_OPTS",
        failure);
  }
}
