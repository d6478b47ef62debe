package dev.lockstep.connector.mysql;

import dev.lockstep.compare.CanonicalText;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.apache.commons.lang3.StringUtils;

/**
 * Dates and times as they are stored. They are never put through a calendar, since they may be zero
 * or name a day that does not exist.
 */
final class PackedTimes {
  private PackedTimes() {}

  static String year(BinlogBuffer stored) {
    int since = stored.oneByte();
    return Integer.toString(since == 0 ? 0 : 1900 + since);
  }

  static String date(BinlogBuffer stored) {
    long fields = stored.little(3);
    return date(fields >> 9, fields >> 5 & 15, fields & 31);
  }

  static String dateTime(BinlogBuffer stored) {
    return CanonicalText.trimmed(
        dateTime(
            stored.big(5) - (1L << 39),
            micros(stored.remaining(), stored.big(stored.remaining()))));
  }

  static String timestamp(BinlogBuffer stored) {
    long seconds = stored.big(4);
    long micros = micros(stored.remaining(), stored.big(stored.remaining()));
    LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    String day = seconds == 0 && micros == 0 ? date(0, 0, 0) : time.toLocalDate().toString();
    return CanonicalText.trimmed(
            day
                + " "
                + clock(time.getHour() << 12 | time.getMinute() << 6 | time.getSecond(), micros))
        + "+00";
  }

  /** The whole of it, fraction included, is one number with an offset. */
  static String time(BinlogBuffer stored) {
    int fractionBytes = stored.remaining() - 3;
    int shift = Byte.SIZE * fractionBytes;
    long value = stored.big(stored.remaining()) - (1L << (23 + shift));
    long size = Math.abs(value);
    return (value < 0 ? "-" : "")
        + CanonicalText.trimmed(
            clock(size >> shift, micros(fractionBytes, size & ((1L << shift) - 1))));
  }

  /**
   * From the months since the year 0 at 13 to a year, the day and the clock, with six digits of
   * fraction.
   */
  static String dateTime(long fields, long micros) {
    long months = fields >> 22;
    return date(months / 13, months % 13, fields >> 17 & 31)
        + " "
        + clock(fields & ((1 << 17) - 1), micros);
  }

  static String clock(long fields, long micros) {
    return digits(fields >> 12, 2)
        + ":"
        + digits(fields >> 6 & 63, 2)
        + ":"
        + digits(fields & 63, 2)
        + "."
        + digits(micros, 6);
  }

  private static String date(long year, long month, long day) {
    return digits(year, 4) + "-" + digits(month, 2) + "-" + digits(day, 2);
  }

  /** Each byte holds two digits. */
  private static long micros(int bytes, long fraction) {
    return fraction * (bytes == 1 ? 10_000 : bytes == 2 ? 100 : 1);
  }

  private static String digits(long number, int count) {
    return StringUtils.leftPad(Long.toString(number), count, '0');
  }
}
