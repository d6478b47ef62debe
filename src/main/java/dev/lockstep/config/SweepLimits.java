package dev.lockstep.config;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.model.spec.SweepWindow;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;

/** Reads {@code max-load} and {@code window}, which keep sweeps out of an application's way. */
public final class SweepLimits {
  private static final String DAY = "(mon|tue|wed|thu|fri|sat|sun)(?:[a-z]*day)?";
  private static final String TIME = "([01]?\\d|2[0-4]):([0-5]\\d)";
  private static final String DASH = "\\h*\\p{Pd}\\h*";
  private static final Pattern SPAN =
      Pattern.compile(
          "(?i)(?:%s(?:%s%1$s)?\\h+)?%s%2$s%3$s(?:\\h+(\\S+))?".formatted(DAY, DASH, TIME));

  private SweepLimits() {}

  /**
   * As on the command line: {@code off}, a number of sessions, or {@code
   * sessions=32,lag=30s,slowdown=5}.
   */
  public static MaxLoad maxLoad(String text) {
    String written = text.strip().toLowerCase(Locale.ROOT);
    if (Set.of("off", "false", "no", "none").contains(written)) {
      return MaxLoad.OFF;
    }
    MaxLoad limits = MaxLoad.DEFAULT;
    for (String part : written.split(",", -1)) {
      List<String> setting = List.of(part.strip().split("\\h*=\\h*", 2));
      limits =
          with(
              limits,
              setting.size() == 1 ? "sessions" : setting.get(0),
              setting.get(setting.size() - 1));
    }
    return limits;
  }

  static MaxLoad maxLoad(ConfigNode setting) {
    if (!setting.isMap()) {
      return setting.parsed(setting.text(), SweepLimits::maxLoad);
    }
    MaxLoad limits = MaxLoad.DEFAULT;
    for (ConfigNode limit : setting.section("sessions", "lag", "slowdown").entries().values()) {
      MaxLoad before = limits;
      limits = limit.parsed(limit.text().strip(), value -> with(before, limit.key(), value));
    }
    return limits;
  }

  private static MaxLoad with(MaxLoad limits, String name, String value) {
    if (name.equals("lag")) {
      return new MaxLoad(limits.sessions(), Durations.parse(value), limits.slowdown());
    } else if (name.equals("sessions") && NumberUtils.toInt(value) > 0) {
      return new MaxLoad(NumberUtils.toInt(value), limits.lag(), limits.slowdown());
    } else if (name.equals("slowdown") && NumberUtils.toDouble(value) > 1) {
      return new MaxLoad(limits.sessions(), limits.lag(), NumberUtils.toDouble(value));
    }
    throw new LockstepException(
        "'%s' is no limit of load. Give off, or some of sessions (at least 1), lag (a time) and slowdown (over 1)"
            .formatted(name.equals("sessions") ? value : name + "=" + value));
  }

  static SweepWindow window(ConfigNode setting) {
    if (setting.items().isEmpty()) {
      throw setting.error("the list is empty, so no routine sweep would ever run. Give some hours");
    }
    return new SweepWindow(
        setting.items().stream()
            .map(span -> span.parsed(span.text().strip(), SweepLimits::span))
            .toList());
  }

  private static SweepWindow.Span span(String text) {
    Matcher parts = SPAN.matcher(text);
    if (!parts.matches()) {
      throw new LockstepException(
          "'%s' is not a window. Write it as in 22:00-06:00, or Sat-Sun 00:00-24:00 Europe/Berlin"
              .formatted(text));
    }
    DayOfWeek first = parts.group(1) == null ? DayOfWeek.MONDAY : day(parts.group(1));
    DayOfWeek last =
        parts.group(1) == null
            ? DayOfWeek.SUNDAY
            : day(requireNonNullElse(parts.group(2), parts.group(1)));
    Set<DayOfWeek> days =
        IntStream.rangeClosed(0, Math.floorMod(last.getValue() - first.getValue(), 7))
            .mapToObj(first::plus)
            .collect(toSet());
    return new SweepWindow.Span(
        days, time(parts, 3), time(parts, 5), zone(requireNonNullElse(parts.group(7), "UTC")));
  }

  private static DayOfWeek day(String name) {
    return Stream.of(DayOfWeek.values())
        .filter(day -> day.name().startsWith(name.toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow();
  }

  private static LocalTime time(Matcher parts, int group) {
    return LocalTime.of(
        Integer.parseInt(parts.group(group)) % 24, Integer.parseInt(parts.group(group + 1)));
  }

  private static ZoneId zone(String name) {
    try {
      return ZoneId.of(name.contains("/") ? name : name.toUpperCase(Locale.ROOT));
    } catch (DateTimeException unknown) {
      throw new LockstepException(
          "'%s' is not a time zone. Write it as in Europe/Berlin or UTC".formatted(name), unknown);
    }
  }
}
