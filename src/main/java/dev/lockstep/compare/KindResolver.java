package dev.lockstep.compare;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what two columns' values mean when they are compared. */
final class KindResolver {
  private static final Set<Kind> NUMBERS =
      EnumSet.of(Kind.BOOLEAN, Kind.INTEGER, Kind.DECIMAL, Kind.MONEY, Kind.FLOAT, Kind.BITS);

  private static final Set<Kind> NESTING =
      EnumSet.of(Kind.NESTED, Kind.COMPOSITE, Kind.JSON, Kind.TEXT);

  private KindResolver() {}

  /** The meaning that the types share, or null if they have none. */
  static @Nullable Kind shared(Type source, Type target) {
    Type one = effective(source, target);
    Type other = effective(target, source);
    Set<Kind> both = EnumSet.of(one.kind(), other.kind());
    if (source.isUnreadable() || target.isUnreadable()) {
      return null;
    }
    if (both.contains(Kind.OPAQUE)) {
      return source.stored().equals(target.stored()) && source.array() == target.array()
          ? Kind.OPAQUE
          : null;
    }
    if (both.contains(Kind.SHAPE)) {
      return (both.size() == 1 || isBarePoint(one) || isBarePoint(other))
              && one.array() == other.array()
          ? Kind.SHAPE
          : null;
    }
    if (both.contains(Kind.NESTED)) {
      if (!Stream.of(one, other).allMatch(type -> type.array() || NESTING.contains(type.kind()))) {
        return null;
      }
      return source.kind() == target.kind() ? Kind.NESTED : Kind.JSON;
    }
    if (one.array() != other.array() || both.contains(Kind.COMPOSITE)) {
      return nested(one, other);
    }
    if (both.size() == 1) {
      return switch (one.kind()) {
        case MONEY -> Kind.DECIMAL;
        case UNTYPED -> Kind.TEXT;
        default -> one.kind();
      };
    }
    if (NUMBERS.containsAll(both)) {
      boolean decimal = both.contains(Kind.DECIMAL) || both.contains(Kind.MONEY);
      return both.contains(Kind.FLOAT) ? Kind.FLOAT : decimal ? Kind.DECIMAL : Kind.INTEGER;
    }
    if (both.stream().allMatch(Kind::isMoment)) {
      return Kind.TIMESTAMP;
    }
    if (both.equals(Set.of(Kind.TIME, Kind.INTERVAL))) {
      return Kind.INTERVAL;
    }
    if (both.equals(Set.of(Kind.BINARY, Kind.UUID))) {
      return Kind.UUID;
    }
    return both.stream().noneMatch(Kind::isString)
        ? null
        : Stream.of(
                Kind.UUID, Kind.JSON, Kind.BOOLEAN, Kind.SET, Kind.BINARY, Kind.INTERVAL, Kind.CHAR)
            .filter(both::contains)
            .findFirst()
            .orElse(Kind.TEXT);
  }

  /** Whether its values are written {@code (x,y)}, with no reference system. */
  static boolean isBarePoint(Type type) {
    return type.is(Kind.OTHER) && type.stored().equals("point");
  }

  /** The type that a column is taken to have: its own, or for a file's field the other side's. */
  static Type effective(Type own, Type other) {
    return own.kind() == Kind.UNTYPED ? other : own;
  }

  private static @Nullable Kind nested(Type one, Type other) {
    List<Type> both = List.of(one, other);
    if (both.stream().anyMatch(type -> type.is(Kind.TEXT) || type.is(Kind.CHAR))) {
      return Kind.TEXT;
    }
    if (both.stream().anyMatch(type -> type.is(Kind.SET))) {
      return both.stream().anyMatch(type -> type.kind().isString()) ? Kind.SET : null;
    }
    boolean composites = one.kind() == other.kind() && one.array() == other.array();
    return composites || both.stream().anyMatch(type -> type.is(Kind.JSON)) ? Kind.JSON : null;
  }
}
