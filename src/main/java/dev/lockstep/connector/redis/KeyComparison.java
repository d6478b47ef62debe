package dev.lockstep.connector.redis;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.KeyMismatch;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** One key that is being compared, and what has been found to differ in it. */
final class KeyComparison {
  /** The key has gone or has another type, since its type was read. */
  static final class Replaced extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Replaced() {
      super(null, null, false, false);
    }
  }

  /** The most elements that one command reads, which takes a server under a millisecond. */
  private static final int PAGE = 1000;

  private static final int PAGE_BYTES = 1 << 20;

  private final String key;
  private final CallPipeline exchange;
  private final int maxParts;
  private final Map<String, KeyMismatch.Part> parts = new LinkedHashMap<>();
  private PerSide<String> types = new PerSide<>("", "");
  private PerSide<Long> lengths = new PerSide<>(0L, 0L);
  private long bytes;
  private boolean separable = true;
  private boolean opaque;
  private boolean replaced;

  KeyComparison(String key, CallPipeline exchange, int maxParts) {
    this.key = key;
    this.exchange = exchange;
    this.maxParts = maxParts;
  }

  String key() {
    return key;
  }

  RedisCall ask(Side side, String command, String... arguments) {
    return exchange.ask(side, RedisCall.onKey(ArrayUtils.insert(0, arguments, command, key)));
  }

  PerSide<RedisCall> askBoth(String command, String... arguments) {
    return PerSide.of(side -> ask(side, command, arguments));
  }

  /** For a command of two words. */
  PerSide<RedisCall> askAbout(String command, String word) {
    return PerSide.of(side -> exchange.ask(side, new RedisCall(key, command, word, key)));
  }

  void then(Runnable step) {
    exchange.then(
        () -> {
          try {
            if (!replaced) {
              step.run();
            }
          } catch (Replaced meanwhile) {
            replaced = true;
          }
        });
  }

  PerSide<String> types() {
    return types;
  }

  void setTypes(PerSide<String> read) {
    types = read;
  }

  /** The source's, unless it has none. */
  String type() {
    return types.source().equals(DataType.ABSENT) ? types.target() : types.source();
  }

  PerSide<Long> lengths() {
    return lengths;
  }

  long length() {
    return Math.max(lengths.source(), lengths.target());
  }

  void setSize(PerSide<Long> newLengths, long newBytes) {
    lengths = newLengths;
    bytes = newBytes;
  }

  /** The elements to read at once. */
  int page() {
    return (int)
        Math.max(
            1, Math.min(PAGE, (double) PAGE_BYTES * Math.max(1, length()) / Math.max(1, bytes)));
  }

  /** About the bytes of a page. */
  int weight() {
    return (int) Math.min(bytes, PAGE_BYTES);
  }

  void note(KeyMismatch.Part part) {
    if (!isFull()) {
      parts.put(part.id(), part);
    }
  }

  /** Notes a property of the key, unless the sides agree in it. */
  void compare(String name, @Nullable String source, @Nullable String target) {
    compare(name, false, source, target);
  }

  void compareMember(String name, @Nullable String source, @Nullable String target) {
    compare(name, true, source, target);
  }

  private void compare(
      String name, boolean member, @Nullable String source, @Nullable String target) {
    if (!Objects.equals(source, target)) {
      note(
          new KeyMismatch.Part(
              EscapedBytes.spell(name),
              member,
              EscapedBytes.excerpt(source, target),
              EscapedBytes.excerpt(target, source)));
    }
  }

  boolean differs() {
    return opaque || !parts.isEmpty();
  }

  /** Whether no more can be named, so that reading on is of no use. */
  boolean isFull() {
    return parts.size() >= maxParts;
  }

  void markInseparable() {
    separable = false;
  }

  void markOpaque() {
    opaque = true;
  }

  boolean wasReplaced() {
    return replaced;
  }

  /** {@code skimmed} says that other parts, which were not read, are known to differ. */
  KeyMismatch mismatch(boolean skimmed) {
    KeyMismatch.Nature nature =
        replaced
            ? KeyMismatch.Nature.RESTLESS
            : types.target().equals(DataType.ABSENT)
                ? KeyMismatch.Nature.MISSING
                : types.source().equals(DataType.ABSENT)
                    ? KeyMismatch.Nature.EXTRA
                    : parts.isEmpty() ? KeyMismatch.Nature.OPAQUE : KeyMismatch.Nature.CHANGED;
    return new KeyMismatch(
        EscapedBytes.spell(key),
        nature,
        EscapedBytes.spell(type()),
        lengths.source(),
        lengths.target(),
        parts.values().stream().sorted(Comparator.comparing(KeyMismatch.Part::member)).toList(),
        separable && !opaque && types.alike(),
        skimmed || isFull());
  }
}
