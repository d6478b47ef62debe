package dev.lockstep.connector.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;

/** Reads the binlog's numbers and strings from a part of an array. */
final class BinlogBuffer {
  private final byte[] array;
  private final int end;
  private int at;

  BinlogBuffer(byte[] array) {
    this(array, 0, array.length);
  }

  BinlogBuffer(byte[] array, int from, int length) {
    this.array = array;
    this.at = from;
    this.end = from + length;
  }

  int remaining() {
    return end - at;
  }

  /** Fails with an {@link IndexOutOfBoundsException} if there are not so many left. */
  @CanIgnoreReturnValue
  int skip(long count) {
    Objects.checkFromIndexSize(at, count, end);
    at += (int) count;
    return at - (int) count;
  }

  int oneByte() {
    return array[skip(1)] & 0xff;
  }

  /** An unsigned number with its low byte first. */
  long little(int count) {
    int from = skip(count);
    long value = 0;
    for (int i = count - 1; i >= 0; i--) {
      value = value << Byte.SIZE | (array[from + i] & 0xff);
    }
    return value;
  }

  long signed(int count) {
    int unused = Long.SIZE - Byte.SIZE * count;
    return little(count) << unused >> unused;
  }

  /** An unsigned number with its high byte first. */
  long big(int count) {
    long value = 0;
    for (int i = 0; i < count; i++) {
      value = value << Byte.SIZE | oneByte();
    }
    return value;
  }

  /** A number whose first byte says how long it is. */
  long packed() {
    int first = oneByte();
    return switch (first) {
      case 252 -> little(2);
      case 253 -> little(3);
      case 254 -> little(8);
      default -> first;
    };
  }

  BitSet bits(int count) {
    return BitSet.valueOf(take((count + 7) / Byte.SIZE));
  }

  byte[] take(long count) {
    int from = skip(count);
    return Arrays.copyOfRange(array, from, at);
  }

  String text(long count) {
    return new String(array, skip(count), (int) count, UTF_8);
  }

  BinlogBuffer slice(long count) {
    return new BinlogBuffer(array, skip(count), (int) count);
  }

  /** What is left from so far ahead, without moving on. */
  BinlogBuffer from(long ahead) {
    BinlogBuffer rest = new BinlogBuffer(array, at, remaining());
    rest.skip(ahead);
    return rest;
  }

  InputStream rest() {
    return new ByteArrayInputStream(array, at, remaining());
  }
}
