package dev.lockstep.spi.derived;

import dev.lockstep.model.Column;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.model.spec.Shard;
import dev.lockstep.spi.SupportsDerivedTables;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The user's SQL for one shard, once it is known to be a single piece that gives the same answer
 * each time.
 */
record CheckedSql(String text, List<SqlToken> tokens) {
  private static final Pattern VOLATILE_CALL =
      Pattern.compile(
          "rand|random|rand(32|64|canonical|constant)|random_bytes|randomblob|uuid|uuid_short|uuidv[47]|uuid_generate_v[14]|gen_random_uuid"
              + "|generate_uuid|generateuuidv[47]|newid|sys_guid|nextval|now|now64|today|yesterday|sysdate|sysdatetime|getdate|getutcdate"
              + "|curdate|curtime|timeofday|(clock|statement|transaction)_timestamp");
  private static final Pattern CLOCK =
      Pattern.compile(
          "(current|utc)_(date|time|timestamp|datetime)|localtime|localtimestamp|systimestamp|tablesample");

  /** PostgreSQL casts these texts to the time of each query. */
  private static final Pattern CLOCK_TEXT = Pattern.compile("now|today|tomorrow|yesterday");

  /** Fails with the cause. */
  static CheckedSql of(String written, Shard shard, SupportsDerivedTables store) {
    String text = withShard(written, shard, store.quoting());
    CheckedSql sql = new CheckedSql(text, SqlToken.split(text, store.quoting()));
    sql.requireOnePiece();
    sql.requireSteady(store);
    return sql;
  }

  private static String withShard(String written, Shard shard, SqlToken.Quoting quoting) {
    List<SqlToken> tokens = SqlToken.split(written, quoting);
    StringBuilder text = new StringBuilder(written);
    for (int i = tokens.size() - 1; i > 0; i--) {
      SqlToken word = tokens.get(i);
      if ((word.is("shard") || word.is("server"))
          && tokens.get(i - 1).is(":")
          && tokens.get(i - 1).end() == word.start()) {
        String name = word.is("shard") ? shard.name() : shard.serverName();
        if (shard.label().isEmpty()) {
          throw new LockstepException(":" + word.text() + " needs a side that has shards");
        } else if (!name.matches("[\\p{L}\\p{N}_ .-]*")) {
          // Engines escape the other characters in different ways.
          throw new LockstepException(
              ":%s cannot stand for %s. It takes letters, digits, spaces and _.-"
                  .formatted(word.text(), name));
        }
        text.replace(word.start() - 1, word.end(), "'" + name + "'");
      }
    }
    return text.toString();
  }

  /** It is put in parentheses, which it must not be able to leave. */
  private void requireOnePiece() {
    int depth = 0;
    for (SqlToken token : tokens) {
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (token.is(";") || depth < 0) {
        throw new LockstepException(
            depth < 0
                ? "it closes a parenthesis that it has not opened"
                : "it holds a semicolon. Give one statement, which only reads");
      }
    }
    if (tokens.isEmpty()) {
      throw new LockstepException("it is empty. Give some SQL");
    }
  }

  private void requireSteady(SupportsDerivedTables store) {
    List<String> calls =
        IntStream.range(1, tokens.size())
            .filter(i -> tokens.get(i).is("(") && tokens.get(i - 1).isName())
            .mapToObj(i -> lower(tokens.get(i - 1)))
            .distinct()
            .toList();
    boolean epochNow =
        IntStream.range(2, tokens.size())
            .anyMatch(i -> tokens.get(i - 2).is("unix_timestamp") && tokens.get(i).is(")"));
    Optional<String> known =
        Stream.of(
                calls.stream().filter(VOLATILE_CALL.asMatchPredicate()),
                tokens.stream()
                    .filter(token -> token.form() == SqlToken.Form.WORD)
                    .map(CheckedSql::lower)
                    .filter(CLOCK.asMatchPredicate()),
                IntStream.range(2, tokens.size())
                    .filter(
                        i ->
                            tokens.get(i - 2).form() == SqlToken.Form.STRING
                                && tokens.get(i - 1).is("::")
                                && lower(tokens.get(i)).matches("date|time.*"))
                    .mapToObj(i -> lower(tokens.get(i - 2)))
                    .filter(CLOCK_TEXT.asMatchPredicate()),
                Stream.of("unix_timestamp").filter(unused -> epochNow))
            .flatMap(names -> names)
            .findFirst();
    if (known.isPresent()) {
      throw new LockstepException(
          known.get() + " is volatile, so two reads of the same rows could differ. Take it out");
    }
    List<String> declared = calls.isEmpty() ? List.of() : store.volatileAmong(calls);
    if (!declared.isEmpty()) {
      throw new LockstepException(
          "the server has %s as volatile, so two reads of the same rows could differ, and a read-only query could not write. If it does neither, declare it STABLE, or in MySQL DETERMINISTIC"
              .formatted(declared.get(0)));
    }
  }

  private static String lower(SqlToken token) {
    return token.text().toLowerCase(Locale.ROOT);
  }

  /** The table's columns that it names. */
  List<String> inputs(TableSchema table) {
    return IntStream.range(0, tokens.size())
        .filter(
            i ->
                tokens.get(i).isName()
                    && !(i + 1 < tokens.size() && tokens.get(i + 1).is("("))
                    && !(i > 0 && tokens.get(i - 1).is("::")))
        .mapToObj(tokens::get)
        .flatMap(
            token ->
                table
                    .column(token.form() == SqlToken.Form.WORD ? lower(token) : token.text())
                    .or(() -> table.column(token.text()))
                    .stream())
        .map(Column::name)
        .distinct()
        .toList();
  }

  boolean hasSubquery() {
    return tokens.stream().anyMatch(token -> token.is("select"));
  }
}
