package dev.lockstep.model;

import java.io.Serializable;
import java.util.List;

/**
 * A column's type, as its connector describes it.
 *
 * @param declared the type as the user knows it
 * @param stored the connector's name for the underlying type; no two engines share one
 * @param kind of the values, or of the elements of an array
 * @param precision fractional digits of a decimal or a time, bits of a float, or {@link #UNLIMITED}
 * @param size an integer's bits beside its sign, a decimal's digits, a string's greatest length, or
 *     {@link #UNLIMITED}
 * @param members of a composite
 */
public record Type(
    String declared,
    String stored,
    Kind kind,
    boolean array,
    int precision,
    int size,
    List<Member> members)
    implements Serializable {
  public static final int UNLIMITED = Integer.MAX_VALUE;

  /** The {@code stored} name of a column whose values the connector cannot read exactly. */
  private static final String UNREADABLE = "unreadable";

  /** A field of a composite. */
  public record Member(String name, Type type) implements Serializable {}

  public static Type scalar(String declared, String stored, Kind kind, int precision, int size) {
    return new Type(declared, stored, kind, false, precision, size, List.of());
  }

  /** A type that is compared with no other, and not with itself. */
  public static Type unreadable(String declared) {
    return scalar(declared, UNREADABLE, Kind.OPAQUE, UNLIMITED, UNLIMITED);
  }

  public boolean isUnreadable() {
    return stored.equals(UNREADABLE);
  }

  /** Whether the values, or the elements of an array, are numbers that have no fraction. */
  public boolean holdsWholeNumbers() {
    return kind == Kind.INTEGER
        || kind == Kind.BITS
        || kind == Kind.BOOLEAN
        || (kind == Kind.DECIMAL && precision <= 0);
  }

  /** Whether it is text that has room for a UUID only without its dashes. */
  public boolean holdsBareUuids() {
    return kind.isString() && size >= 32 && size < 36;
  }

  /** Whether the values are of this kind, and not arrays of it. */
  public boolean is(Kind wanted) {
    return kind == wanted && !array;
  }

  /** Whether it is an array: by its flag, or as a nested type whose one member has no name. */
  public boolean isList() {
    return array || (kind == Kind.NESTED && members.size() == 1 && members.get(0).name().isEmpty());
  }

  public boolean isRecord() {
    return (kind == Kind.COMPOSITE || kind == Kind.NESTED) && !isList();
  }

  /** The type of a list's elements, or else this one. */
  public Type element() {
    if (array) {
      return new Type(
          declared.replaceFirst("(?:\\[\\d*])+$", ""),
          stored,
          kind,
          false,
          precision,
          size,
          members);
    }
    return isList() ? members.get(0).type() : this;
  }
}
