package dev.lockstep.spi.replication;

import java.util.Locale;

/** One result of the doctor's checks. An error or a warning ends with its remedy. */
public record DoctorAdvice(Level level, String text) {
  public enum Level {
    OK,
    /** Something that {@code watch} would create. */
    CREATE,
    NOTE,
    WARNING,
    ERROR
  }

  public static DoctorAdvice of(Level level, String format, Object... arguments) {
    return new DoctorAdvice(level, String.format(Locale.ROOT, format, arguments));
  }
}
