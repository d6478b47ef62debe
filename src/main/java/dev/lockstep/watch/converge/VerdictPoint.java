package dev.lockstep.watch.converge;

import dev.lockstep.model.Position;
import dev.lockstep.model.Side;
import java.io.Serializable;

/**
 * The moment that a verdict is about.
 *
 * @param source taken just after {@code at} and after {@code request} was seen
 * @param target taken once the barrier had passed {@code source}
 */
public record VerdictPoint(long at, long request, Position source, Position target)
    implements Serializable {
  Position on(Side side) {
    return side == Side.SOURCE ? source : target;
  }
}
