package dev.lockstep.model.spec;

import java.io.Serializable;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Set;

/** The hours in which routine sweeps may run. With no spans, that is always. */
public record SweepWindow(List<Span> spans) implements Serializable {
  public static final SweepWindow ALWAYS = new SweepWindow(List.of());

  /** It begins on each of these days. An end that is not after the start lies on the next day. */
  public record Span(Set<DayOfWeek> days, LocalTime start, LocalTime end, ZoneId zone)
      implements Serializable {
    boolean contains(Instant moment) {
      ZonedDateTime local = moment.atZone(zone);
      boolean afterStart =
          days.contains(local.getDayOfWeek()) && !local.toLocalTime().isBefore(start);
      boolean beforeEnd = local.toLocalTime().isBefore(end);
      return end.isAfter(start)
          ? afterStart && beforeEnd
          : afterStart || (beforeEnd && days.contains(local.getDayOfWeek().minus(1)));
    }
  }

  public boolean contains(long epochMillis) {
    return spans.isEmpty()
        || spans.stream().anyMatch(span -> span.contains(Instant.ofEpochMilli(epochMillis)));
  }
}
