package dev.lockstep.connector.mysql;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;

/** A decimal as it is stored: nine digits to four bytes, outwards from the point. */
final class PackedDecimal {
  private static final int GROUP = 9;
  private static final List<Integer> BYTES = List.of(0, 1, 1, 2, 2, 3, 3, 4, 4, 4);

  private PackedDecimal() {}

  static int bytes(int digits, int scale) {
    return groups(digits, scale).map(BYTES::get).sum();
  }

  /** The first bit is set in a positive number, and a negative one has every bit flipped. */
  static BigDecimal read(BinlogBuffer stored, int digits, int scale) {
    byte[] bytes = stored.take(bytes(digits, scale));
    boolean negative = bytes[0] >= 0;
    bytes[0] ^= (byte) 0x80;
    for (int i = 0; negative && i < bytes.length; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
    BinlogBuffer groups = new BinlogBuffer(bytes);
    BigDecimal value = BigDecimal.ZERO;
    for (int length : groups(digits, scale).toArray()) {
      value = value.movePointRight(length).add(BigDecimal.valueOf(groups.big(BYTES.get(length))));
    }
    return (negative ? value.negate() : value).movePointLeft(scale);
  }

  /** The number of digits in each group. */
  private static IntStream groups(int digits, int scale) {
    int whole = (digits - scale) / GROUP + scale / GROUP;
    return IntStream.rangeClosed(0, whole + 1)
        .map(i -> i == 0 ? (digits - scale) % GROUP : i > whole ? scale % GROUP : GROUP);
  }
}
