package dev.lockstep.cli.output;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.ServerErrorText;
import dev.lockstep.report.TextRecords;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Notes and errors, on standard error. */
public final class Console {
  /**
   * A URL in the wrong place comes back in an error, as a table's or a file's name. What follows a
   * host's colon is a port, if it is digits that end the URL or begin its path.
   */
  private static final Pattern PASSWORD =
      Pattern.compile(
          "(?i)(:/{1,2}[^:/\\s\\[]*:)(?!password@|\\d{1,5}(?:/[^@\\s]*)?[).,:]*(?:\\s|$)).*(?=@)|((?:password|passphrase|pwd)=)[^&\\s]*|(\\s[\\w.-]+:)(?!/)\\S+(?=@)");

  /** The options of a server's URL, any of which may be a secret. */
  private static final Pattern OPTIONS =
      Pattern.compile("(?i)\\b(?!duckdb:)(?:\\w++:/{1,2}|jdbc:(?!duckdb:))[^\\s?;]*+[?;]\\S++");

  /** Like standard error, it belongs to the process, so that no command can forget it. */
  private static volatile boolean showsValues = true;

  private Console() {}

  /** Says whether a value that a server's error quotes may be shown from now on. */
  public static void showValues(boolean values) {
    showsValues = values;
  }

  public static String withheldIfAsked(String text) {
    return showsValues ? text : ServerErrorText.withoutValues(text);
  }

  public static void note(String message) {
    System.err.println(safe(message));
  }

  public static void error(String message) {
    withheldIfAsked(message).lines().forEach(line -> note("error: " + line));
  }

  public static void failure(Throwable failure, boolean debug) {
    error(explain(failure));
    if (debug) {
      withheldIfAsked(ExceptionUtils.getStackTrace(failure))
          .lines()
          .forEach(line -> note(line.replace("\t", "  ")));
    }
  }

  public static String explain(Throwable failure) {
    if (failure instanceof OutOfMemoryError) {
      return "out of memory. Give Lockstep more, as in JAVA_OPTS=-Xmx4g";
    }
    return failure instanceof LockstepException known
        ? known.getMessage()
        : "unexpected failure: "
            + ExceptionUtils.getRootCauseMessage(failure)
            + ". Run again with --debug for the details";
  }

  public static String safe(String message) {
    return TextRecords.printable(
        OPTIONS
            .matcher(PASSWORD.matcher(withheldIfAsked(message)).replaceAll("$1$2$3***"))
            .replaceAll(
                url -> Matcher.quoteReplacement(url.group().replaceAll("=[^&;]*", "=***"))));
  }
}
