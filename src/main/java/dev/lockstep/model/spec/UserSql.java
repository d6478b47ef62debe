package dev.lockstep.model.spec;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableName;
import java.io.Serializable;
import org.apache.commons.lang3.StringUtils;

/**
 * An expression or a query, in one side's own SQL. Its fields are a stored format.
 *
 * @param place begins an error about it: the config's file and line, or the flag
 */
public record UserSql(String text, String place) implements Serializable {
  /** A query that is pasted from a script ends in a semicolon. */
  public UserSql {
    text = StringUtils.stripEnd(text.strip(), "; \t\r\n");
  }

  public LockstepException error(TableName table, String problem) {
    return new LockstepException(place + table + ": " + problem);
  }
}
