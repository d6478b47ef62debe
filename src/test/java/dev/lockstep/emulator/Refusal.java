package dev.lockstep.emulator;

/** An error as the service answers it, or as a job ends with it. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final int code;
  final String reason;

  public Refusal(int code, String reason, String message) {
    super(message);
    this.code = code;
    this.reason = reason;
  }

  static Refusal notFound(String what) {
    return new Refusal(404, "notFound", "Not found: " + what);
  }

  static Refusal invalid(String why) {
    return new Refusal(400, "invalid", why);
  }

  static Refusal denied(String what, String permission) {
    return new Refusal(
        403, "accessDenied", "Access Denied: %s: Permission %s denied".formatted(what, permission));
  }
}
