package dev.lockstep.sql.read;

import dev.lockstep.spi.NativeHashInJava;
import java.util.Optional;
import java.util.function.LongFunction;

/** SQL that hashes a row of a {@code Relation}. */
public interface RowHashSql {
  /** Equal for two tables only if equal hashes mean equal rows. */
  String scheme();

  /** An integer of up to 64 bits. */
  String ofRow(long seed);

  /** An integer that is not negative, and that keys which mean the same should share. */
  String ofKey();

  /** Whether it costs the store less than sending the rows would. */
  default boolean isCheap() {
    return false;
  }

  /** See {@code TableReader.nativeHashBySeed}. */
  default Optional<LongFunction<NativeHashInJava>> inJava() {
    return Optional.empty();
  }

  /** Why it must not be used, if so. */
  default Optional<String> flaw() {
    return Optional.empty();
  }
}
