package dev.lockstep.model;

/** A server is away or busy, so the same call may work later. */
public final class UnavailableException extends LockstepException {
  private static final long serialVersionUID = 1L;

  public UnavailableException(String message, Throwable cause) {
    super(message, cause);
  }
}
