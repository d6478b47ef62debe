package dev.lockstep.report;

import java.util.Locale;

/** The spelling of an enum's constants in records. */
public final class EnumSpelling {
  private EnumSpelling() {}

  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static <E extends Enum<E>> E parse(Class<E> type, String word) {
    return Enum.valueOf(type, word.toUpperCase(Locale.ROOT).replace('-', '_'));
  }
}
