package dev.lockstep.spi;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import java.util.List;

/** Opens the stores of one kind. Found by {@link ServiceLoader}. */
public interface Connector {
  /** The URL schemes that it answers to. */
  List<String> schemes();

  /** A store that connects on first use, and holds at most so many connections. */
  Store open(Side side, Endpoint endpoint, int connections);
}
