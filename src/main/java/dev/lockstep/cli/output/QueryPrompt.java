package dev.lockstep.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Store;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.function.Supplier;

/** Shows each query on standard error and, if asked to, its plan and a question. */
public record QueryPrompt(Side side, boolean asks) implements Store.Observer {
  private static final BufferedReader ANSWERS =
      new BufferedReader(new InputStreamReader(System.in, UTF_8));

  @Override
  public void before(String query, Supplier<String> plan) {
    synchronized (ANSWERS) {
      ("on the " + side + ": " + query).lines().forEach(Console::note);
      if (asks) {
        plan.get().lines().forEach(Console::note);
        System.err.print("Run it? [y/N] ");
        if (!answer().matches("(?i)\\s*y(es)?\\s*")) {
          throw new LockstepException(
              "a query was declined. Answer y to run it, or leave out --interactive");
        }
      }
    }
  }

  private static String answer() {
    try {
      return requireNonNullElse(ANSWERS.readLine(), "");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
