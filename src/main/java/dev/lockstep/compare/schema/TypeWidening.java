package dev.lockstep.compare.schema;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** Whether a target's type holds what a source's does. */
final class TypeWidening {
  private static final int DOUBLE_MANTISSA_BITS = 53;

  private TypeWidening() {}

  /** Whether they hold the same values, however the engines spell them. */
  static boolean alike(Type one, Type other) {
    if (one.kind() == Kind.UNTYPED || other.kind() == Kind.UNTYPED) {
      return true;
    }
    return one.kind() == other.kind()
        && one.array() == other.array()
        && one.precision() == other.precision()
        && one.size() == other.size()
        && (!(isKnownByName(one) || one.stored().equals(other.stored()))
            || one.kind() == Kind.INTEGER
            || one.declared().equalsIgnoreCase(other.declared()))
        && membersAre(one, other, TypeWidening::alike);
  }

  private static boolean isKnownByName(Type type) {
    return type.kind() == Kind.OTHER || type.kind() == Kind.SHAPE || type.kind() == Kind.OPAQUE;
  }

  /** Whether nothing but their names can be told of the two. */
  static boolean areUnknown(Type source, Type target) {
    return (isKnownByName(source) || isKnownByName(target))
        && !source.stored().equals(target.stored());
  }

  private static boolean membersAre(Type one, Type other, BiPredicate<Type, Type> fit) {
    return one.members().size() == other.members().size()
        && IntStream.range(0, one.members().size())
            .allMatch(
                i ->
                    one.members().get(i).name().equals(other.members().get(i).name())
                        && fit.test(one.members().get(i).type(), other.members().get(i).type()));
  }

  /** Whether the target keeps every value of the source. */
  static boolean holdsAll(Type source, Type target) {
    if (alike(source, target)
        || (source.kind() == Kind.SET && target.kind() == Kind.TEXT && target.array())) {
      return true;
    } else if (source.array() != target.array()) {
      return false;
    } else if (target.kind() == Kind.TEXT && !source.kind().isString()) {
      return source.kind() != Kind.BINARY
          && (target.size() == Type.UNLIMITED
              || (source.kind() == Kind.UUID && target.size() >= 36));
    }
    boolean longEnough = target.size() >= source.size();
    boolean fineEnough = target.precision() >= source.precision();
    return switch (source.kind()) {
      case BOOLEAN -> target.holdsWholeNumbers();
      case INTEGER -> holdsIntegers(source, target);
      case BITS ->
          (target.kind() == Kind.BITS && longEnough)
              || (target.kind() == Kind.BOOLEAN && source.size() == 1);
      case DECIMAL ->
          target.kind() == Kind.DECIMAL && fineEnough && wholeDigits(target) >= wholeDigits(source);
      case TEXT -> target.kind() == Kind.TEXT && longEnough;
      case CHAR -> target.kind().isString() && longEnough;
      case BINARY -> target.kind() == Kind.BINARY && longEnough;
      case DATE -> target.kind().isMoment();
      case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
          target.kind().isMoment() && target.kind() != Kind.DATE && fineEnough;
      case FLOAT, TIME, INTERVAL -> target.kind() == source.kind() && fineEnough;
      case JSON, UUID -> target.kind() == source.kind();
      case COMPOSITE, NESTED ->
          target.kind() == source.kind() && membersAre(source, target, TypeWidening::holdsAll);
      default -> false;
    };
  }

  private static boolean holdsIntegers(Type source, Type target) {
    return switch (target.kind()) {
      case INTEGER -> target.size() >= source.size() && (isUnsigned(source) || !isUnsigned(target));
      case DECIMAL ->
          target.precision() >= 0
              && wholeDigits(target) >= Math.ceil(source.size() * Math.log10(2));
      case FLOAT -> target.precision() == Double.SIZE && source.size() <= DOUBLE_MANTISSA_BITS;
      // That is how MySQL spells a boolean.
      case BOOLEAN -> source.declared().startsWith("tinyint(1)");
      default -> false;
    };
  }

  /** A signed integer has one bit less than its bytes have. */
  static boolean isUnsigned(Type type) {
    return type.kind() == Kind.INTEGER && type.size() % Byte.SIZE == 0;
  }

  private static long wholeDigits(Type decimal) {
    return decimal.size() == Type.UNLIMITED
        ? Long.MAX_VALUE
        : (long) decimal.size() - decimal.precision();
  }
}
