package dev.lockstep.job.source;

import dev.lockstep.stream.ChangeLog;
import java.util.Map;
import org.apache.flink.cdc.connectors.base.source.meta.offset.Offset;
import org.apache.flink.cdc.connectors.base.source.meta.offset.OffsetFactory;

/** A cursor, as Flink CDC stores it. The names of its two fields are a stored format. */
final class CdcOffset extends Offset {
  private static final long serialVersionUID = 1L;

  CdcOffset(ChangeLog.Cursor cursor) {
    this(Map.of("offset", Long.toString(cursor.offset()), "mark", Long.toString(cursor.mark())));
  }

  private CdcOffset(Map<String, String> fields) {
    this.offset = fields;
  }

  static ChangeLog.Cursor cursor(Offset stored) {
    CdcOffset own = (CdcOffset) stored;
    return new ChangeLog.Cursor(
        own.longOffsetValue(own.offset, "offset"), own.longOffsetValue(own.offset, "mark"));
  }

  @Override
  public int compareTo(Offset other) {
    return Long.compare(cursor(this).offset(), cursor(other).offset());
  }

  static final class Factory extends OffsetFactory {
    private static final long serialVersionUID = 1L;

    @Override
    public Offset newOffset(Map<String, String> fields) {
      return new CdcOffset(fields);
    }

    @Override
    public Offset newOffset(String file, Long position) {
      throw new UnsupportedOperationException("a cursor names no file");
    }

    @Override
    public Offset newOffset(Long position) {
      return new CdcOffset(new ChangeLog.Cursor(position, 0));
    }

    @Override
    public Offset createTimestampOffset(long millis) {
      throw new UnsupportedOperationException("a cursor holds no time");
    }

    @Override
    public Offset createInitialOffset() {
      return new CdcOffset(ChangeLog.Cursor.START);
    }

    @Override
    public Offset createNoStoppingOffset() {
      return newOffset(Long.MAX_VALUE);
    }
  }
}
