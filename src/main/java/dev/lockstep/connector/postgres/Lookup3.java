package dev.lockstep.connector.postgres;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Bob Jenkins's lookup3 hash, with the 64-bit seed and result that PostgreSQL gives it on a
 * little-endian machine. For use by one thread.
 */
final class Lookup3 {
  private static final int START = 0x9e3779b9 + 3923095;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private int a;
  private int b;
  private int c;

  /** As {@code hashint4extended}. */
  long ofInt(int value, long seed) {
    begin(Integer.BYTES, seed);
    a += value;
    return finish();
  }

  /** As {@code hashint8extended}, which folds the halves. */
  long ofFolded(long value, long seed) {
    return ofInt((int) value ^ (int) ((value < 0 ? ~value : value) >>> 32), seed);
  }

  /** Of the eight bytes of a long. */
  long ofBits(long bits, long seed) {
    begin(Long.BYTES, seed);
    a += (int) bits;
    b += (int) (bits >>> 32);
    return finish();
  }

  long ofBytes(byte[] bytes, int length, long seed) {
    begin(length, seed);
    int at = 0;
    for (; length - at >= 12; at += 12) {
      a += (int) WORDS.get(bytes, at);
      b += (int) WORDS.get(bytes, at + 4);
      c += (int) WORDS.get(bytes, at + 8);
      mix();
    }
    a += partialWord(bytes, at, length);
    b += partialWord(bytes, at + 4, length);
    c += partialWord(bytes, at + 8, length) << 8;
    return finish();
  }

  private static int partialWord(byte[] bytes, int from, int length) {
    int word = 0;
    for (int at = Math.min(length, from + 4) - 1; at >= from; at--) {
      word = word << 8 | (bytes[at] & 0xff);
    }
    return word;
  }

  private void begin(int length, long seed) {
    a = START + length;
    b = a;
    c = a;
    if (seed != 0) {
      a += (int) (seed >>> 32);
      b += (int) seed;
      mix();
    }
  }

  private void mix() {
    a = (a - c) ^ Integer.rotateLeft(c, 4);
    c += b;
    b = (b - a) ^ Integer.rotateLeft(a, 6);
    a += c;
    c = (c - b) ^ Integer.rotateLeft(b, 8);
    b += a;
    a = (a - c) ^ Integer.rotateLeft(c, 16);
    c += b;
    b = (b - a) ^ Integer.rotateLeft(a, 19);
    a += c;
    c = (c - b) ^ Integer.rotateLeft(b, 4);
    b += a;
  }

  private long finish() {
    c = (c ^ b) - Integer.rotateLeft(b, 14);
    a = (a ^ c) - Integer.rotateLeft(c, 11);
    b = (b ^ a) - Integer.rotateLeft(a, 25);
    c = (c ^ b) - Integer.rotateLeft(b, 16);
    a = (a ^ c) - Integer.rotateLeft(c, 4);
    b = (b ^ a) - Integer.rotateLeft(a, 14);
    c = (c ^ b) - Integer.rotateLeft(b, 24);
    return (long) b << 32 | Integer.toUnsignedLong(c);
  }
}
