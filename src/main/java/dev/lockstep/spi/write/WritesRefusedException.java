package dev.lockstep.spi.write;

import dev.lockstep.model.LockstepException;

/** A write was refused for a cause that is not in its rows, so fewer rows would fare no better. */
public final class WritesRefusedException extends LockstepException {
  private static final long serialVersionUID = 1L;

  public WritesRefusedException(String message, Throwable cause) {
    super(message, cause);
  }
}
