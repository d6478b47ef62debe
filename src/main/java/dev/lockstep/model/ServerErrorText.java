package dev.lockstep.model;

import java.util.regex.Pattern;

/** A server's error may quote the value that it failed on, so it is cut at its first quote. */
public final class ServerErrorText {
  private static final Pattern QUOTING =
      Pattern.compile("(?s)(the (?:source|target) \\([^\"']*)[\"'].*");

  private ServerErrorText() {}

  public static String withoutValues(String text) {
    return QUOTING.matcher(text).replaceFirst("$1… (the rest is withheld under values: false)");
  }
}
