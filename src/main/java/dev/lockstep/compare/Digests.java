package dev.lockstep.compare;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.lockstep.model.Key;
import dev.lockstep.model.ValuesCodec;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hashes of canonical values. They are stored, so they must not change. */
public final class Digests {
  private static final Hasher64 FAST = Hashing.komihash5_0();

  private Digests() {}

  public static long of(String value) {
    return FAST.hashCharsToLong(value);
  }

  /** A hash of a key that is unrelated from one seed to the next. */
  public static long of(Key key, int seed) {
    var stream = FAST.hashStream().putInt(seed);
    for (String part : key.parts()) {
      stream = part == null ? stream.putInt(-1) : stream.putString(part);
    }
    return stream.getAsLong();
  }

  public static String sha256(List<@Nullable String> values) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      ValuesCodec.write(values, new DataOutputStream(bytes));
    } catch (IOException impossible) {
      throw new AssertionError(impossible);
    }
    return sha256(bytes.toByteArray());
  }

  static String sha256(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
