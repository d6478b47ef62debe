package dev.lockstep.jdbc;

import dev.lockstep.model.Type;
import java.sql.JDBCType;
import java.util.stream.Stream;

/**
 * A column's type as a catalog reports it.
 *
 * @param code one of {@link java.sql.Types}
 * @param size a number's digits or a text's length, or {@link Type#UNLIMITED}
 * @param digits those after the point, or {@link Type#UNLIMITED}
 */
public record DeclaredType(String name, int code, int size, int digits) {
  /** A type of which only the name is known. */
  public DeclaredType(String name) {
    this(name, java.sql.Types.OTHER, Type.UNLIMITED, Type.UNLIMITED);
  }

  public DeclaredType named(String newName) {
    return new DeclaredType(newName, code, size, digits);
  }

  /** The name of its code in {@link JDBCType}. */
  public String standardName() {
    return Stream.of(JDBCType.values())
        .filter(type -> type.getVendorTypeNumber() == code)
        .findFirst()
        .orElse(JDBCType.OTHER)
        .name();
  }
}
