package dev.lockstep.cli.mcp;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.cli.output.Console;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A tool as an agent sees it, whichever version of the protocol it speaks. */
record AgentTool(
    String name,
    String description,
    Map<String, Object> inputSchema,
    Function<Call, ObjectNode> action) {
  /**
   * One use of a tool, whose arguments the protocol's library has held to the schema. An interrupt
   * cancels it.
   *
   * @param progress tells the agent how it is going
   */
  record Call(Map<String, Object> arguments, Consumer<String> progress) {
    Optional<String> text(String name) {
      return Optional.ofNullable(arguments.get(name)).map(Object::toString);
    }

    int number(String name, int otherwise) {
      return arguments.get(name) instanceof Number given ? given.intValue() : otherwise;
    }
  }

  /** JSON, or else the words of an error. */
  record Answer(String text, boolean isError) {}

  /** {@code progress} gets a number that rises, and a message. */
  Answer run(@Nullable Map<String, Object> arguments, ObjLongConsumer<String> progress) {
    AtomicLong steps = new AtomicLong();
    try {
      Call call =
          new Call(
              requireNonNullElse(arguments, Map.of()),
              message -> progress.accept(Console.safe(message), steps.incrementAndGet()));
      return new Answer(BoundedJson.write(action.apply(call)), false);
    } catch (RuntimeException | OutOfMemoryError failure) {
      return new Answer(
          StringUtils.abbreviate(Console.safe(Console.explain(failure)), BoundedJson.MAX_TEXT),
          true);
    }
  }
}
