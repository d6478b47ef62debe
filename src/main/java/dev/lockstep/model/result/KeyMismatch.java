package dev.lockstep.model.result;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one key of a keyspace differed at one look.
 *
 * @param type the source's, or for an extra key the target's
 * @param separable whether each part stands by itself, as a hash's fields do and a list's do not
 * @param partial whether more parts may differ than these
 */
public record KeyMismatch(
    String key,
    Nature nature,
    String type,
    long sourceLength,
    long targetLength,
    List<Part> parts,
    boolean separable,
    boolean partial) {
  public static final String TYPE = "type";
  public static final String LENGTH = "length";
  public static final String VALUE = "value";
  public static final String EXPIRY = "expiry";

  /** An expiry that is worked out from the time left moves a little from one look to the next. */
  private static final Duration JITTER = Duration.ofSeconds(2);

  public enum Nature {
    MISSING,
    EXTRA,
    CHANGED,
    /** Its type has no meaning that Lockstep knows, and its bytes differ. */
    OPAQUE,
    /** It was replaced each time that it was being read. */
    RESTLESS
  }

  /**
   * One thing that differs, with null on a side that lacks it.
   *
   * @param member whether it is a field, a member or an element, and not a property of the key
   */
  public record Part(
      String name, boolean member, @Nullable String source, @Nullable String target) {
    /** Whether two looks found it the same. */
    public boolean isAsIn(Part other) {
      return equals(other)
          || (!member
              && name.equals(EXPIRY)
              && id().equals(other.id())
              && isNear(source, other.source)
              && isNear(target, other.target));
    }

    /** Tells it from the key's other parts. */
    public String id() {
      return (member ? "+" : "-") + name;
    }

    private static boolean isNear(@Nullable String one, @Nullable String other) {
      return (one == null || other == null)
          ? Objects.equals(one, other)
          : Duration.between(Instant.parse(one), Instant.parse(other)).abs().compareTo(JITTER) <= 0;
    }
  }

  /** Whether the look says that the key differs, and not just that it could not tell. */
  public boolean isDefinite() {
    return nature != Nature.OPAQUE && nature != Nature.RESTLESS;
  }

  public Finding.Type kind() {
    return switch (nature) {
      case MISSING -> Finding.Type.MISSING;
      case EXTRA -> Finding.Type.EXTRA;
      case CHANGED, OPAQUE, RESTLESS -> Finding.Type.CHANGED;
    };
  }

  /** Roughly the bytes of heap that it holds. */
  public long weight() {
    return 256
        + key.length()
        + parts.stream()
            .mapToLong(part -> Row.of(part.name, part.source, part.target).weight())
            .sum();
  }

  public KeyMismatch with(List<Part> fewer) {
    return new KeyMismatch(
        key, nature, type, sourceLength, targetLength, fewer, separable, partial);
  }

  /**
   * The parts as a finding's columns. A member that is named as a property is gets its first letter
   * in hex.
   */
  public Map<String, Finding.Values> columns() {
    Set<String> properties =
        parts.stream().filter(part -> !part.member).map(Part::name).collect(toSet());
    Map<String, Finding.Values> columns = new LinkedHashMap<>();
    for (Part part : parts) {
      columns.put(
          part.member && properties.contains(part.name)
              ? "\\x%02x%s".formatted((int) part.name.charAt(0), part.name.substring(1))
              : part.name,
          new Finding.Values(part.source, part.target));
    }
    return columns;
  }
}
