package dev.lockstep.model;

import static java.util.Objects.requireNonNull;

/** A failure whose message is written for the user: the thing, the cause and the remedy. */
public class LockstepException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public LockstepException(String message) {
    super(message);
  }

  public LockstepException(String message, Throwable cause) {
    super(message, cause);
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
