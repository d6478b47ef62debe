package dev.lockstep.connector.duckdb;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records of a file, one after another. */
interface RecordReader extends Closeable {
  /** Null at the end. A field is null where the file says NULL. */
  @Nullable List<@Nullable String> next() throws IOException;

  /** The line on which the last record began, from 1. */
  long line();

  /** A record that cannot be read. */
  final class Malformed extends IOException {
    private static final long serialVersionUID = 1L;

    /** Whether another dialect could read it. */
    final boolean bySyntax;

    Malformed(long line, String cause, boolean bySyntax) {
      super("line " + line + ": " + cause);
      this.bySyntax = bySyntax;
    }
  }
}
