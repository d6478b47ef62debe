package dev.lockstep.model;

import java.io.Serializable;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;

/**
 * A point in one side's log. It covers every transaction that had committed when it was taken. Its
 * fields are a stored format.
 *
 * @param offset in the log of the side's first server
 * @param further in those of its other servers, if it has any
 */
public record Position(long offset, List<Long> further) implements Serializable {
  public static final Position NONE = new Position(0);

  public Position(long offset) {
    this(offset, List.of());
  }

  /** From a position on each server. */
  public static Position of(List<Position> servers) {
    return new Position(
        servers.get(0).offset, servers.stream().skip(1).map(Position::offset).toList());
  }

  /** The part on one server, which is nowhere if it has none. */
  public Position on(int server) {
    return new Position(offsetOn(server));
  }

  /** This, with another part on one server. */
  public Position with(int server, Position part) {
    return server == 0
        ? new Position(part.offset, further)
        : of(
            IntStream.rangeClosed(0, Math.max(server, further.size()))
                .mapToObj(each -> each == server ? part : on(each))
                .toList());
  }

  /** Whether it does so on every server. */
  public boolean covers(Position other) {
    for (int server = 0; server <= other.further.size(); server++) {
      if (offsetOn(server) < other.offsetOn(server)) {
        return false;
      }
    }
    return true;
  }

  /** The most that both cover. */
  public Position earliest(Position other) {
    return combined(other, Math::min);
  }

  /** The least that covers both. */
  public Position latest(Position other) {
    return covers(other) ? this : other.covers(this) ? other : combined(other, Math::max);
  }

  private Position combined(Position other, LongBinaryOperator choice) {
    return of(
        IntStream.rangeClosed(0, Math.max(further.size(), other.further.size()))
            .mapToObj(
                server ->
                    new Position(choice.applyAsLong(offsetOn(server), other.offsetOn(server))))
            .toList());
  }

  private long offsetOn(int server) {
    return server == 0 ? offset : server <= further.size() ? further.get(server - 1) : 0;
  }
}
