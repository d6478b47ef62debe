package dev.lockstep.model.schema;

import dev.lockstep.model.TableName;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An index, a constraint, a default or the like, in terms that every engine shares. Its meaning is
 * its columns, traits, expression and parent.
 *
 * @param name only for the user, unless it is a view's or a routine's, by which callers know it
 * @param traits words that two objects share if they behave alike; the labels of an enum; or the
 *     privileges of a grant
 * @param expression in the engine's own SQL, or empty
 * @param definition as the user is shown it
 */
public record SchemaObject(
    Aspect aspect,
    String name,
    List<String> columns,
    List<String> traits,
    String expression,
    @Nullable Parent parent,
    State state,
    String definition) {
  /** The first trait of a collation under which only the same characters are equal. */
  public static final String EXACT = "exact";

  /** What a foreign key refers to. */
  public record Parent(TableName table, List<String> columns) {}

  public enum State {
    SOUND,
    INVALID,
    NOT_VALIDATED,
    DISABLED,
    NOT_POPULATED,

    /**
     * It stands for all objects of its aspect, which the account may not see. Its definition says
     * why.
     */
    HIDDEN
  }

  public static SchemaObject of(
      Aspect aspect,
      String name,
      List<String> columns,
      List<String> traits,
      String expression,
      String definition) {
    return new SchemaObject(
        aspect, name, columns, traits, expression, null, State.SOUND, definition);
  }

  public static SchemaObject hidden(Aspect aspect, String why) {
    return of(aspect, "", List.of(), List.of(), "", why).in(State.HIDDEN);
  }

  public SchemaObject in(State newState) {
    return new SchemaObject(
        aspect, name, columns, traits, expression, parent, newState, definition);
  }

  /** The definition, with the state if that is not sound. */
  public String shown() {
    return state == State.SOUND || state == State.HIDDEN
        ? definition
        : definition + ", " + state.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
