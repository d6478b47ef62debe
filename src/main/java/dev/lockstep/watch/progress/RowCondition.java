package dev.lockstep.watch.progress;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Derivation;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.SupportsDerivedTables;
import dev.lockstep.spi.SupportsSchemaObjects;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells the filters and expressions whose outcome for a row changes only when that row is written.
 * What it does not know, it takes not to be one.
 */
public final class RowCondition {
  private static final Set<String> KEYWORDS =
      Set.of(
          ("and or not is null true false unknown in between like ilike regexp rlike escape"
               + " distinct from case when then else end as any all array div mod xor interval year"
               + " month day hour minute second date time timestamp timestamptz text varchar char"
               + " int integer bigint numeric decimal signed unsigned boolean uuid json jsonb at"
               + " zone with without double precision real float smallint bytea binary datetime"
               + " both leading trailing for collate epoch")
              .split(" "));

  private static final Set<String> FUNCTIONS =
      Set.of(
          ("abs cast ceil char_length coalesce concat crc32 date_part date_trunc extract floor"
               + " greatest hashtext if ifnull json_extract json_unquote least left length lower"
               + " md5 nullif replace right round starts_with substr substring trim upper ascii"
               + " btrim char concat_ws conv convert_tz date_add date_format date_sub decode encode"
               + " from_unixtime hex initcap json_build_object json_object jsonb_build_object lcase"
               + " locate lpad ltrim overlay position power regexp_replace repeat reverse rpad"
               + " rtrim sha1 sha2 sha256 sign split_part strpos substring_index timezone to_char"
               + " to_timestamp translate trunc truncate ucase unhex unix_timestamp bin_to_uuid"
               + " uuid_to_bin")
              .split(" "));

  /** PostgreSQL reads these as times, anew for each query. */
  private static final Pattern CLOCK = Pattern.compile("(?i)\\b(now|today|tomorrow|yesterday)\\b");

  private RowCondition() {}

  public static boolean dependsOnTheRowAlone(Projection projection, Store store) {
    Filter filter = projection.filter();
    TableSchema table = projection.table();
    List<String> read =
        Stream.concat(
                projection.fields().stream().map(field -> field.column().name()),
                Stream.ofNullable(filter.softDelete()))
            .toList();
    return areMadeOfTheRowAlone(read, table, store)
        && (filter.equals(Filter.NONE)
            || (store instanceof SupportsSchemaObjects sql
                && filter.window() == null
                && (filter.softDelete() == null || isWritten(table, filter.softDelete()))
                && dependsOnTheRowAlone(
                    requireNonNullElse(filter.where(), ""), table.madeBy().base(), sql.quoting())));
  }

  /** Whether that holds of those among some columns that are expressions. */
  static boolean areMadeOfTheRowAlone(List<String> columns, TableSchema table, Store store) {
    return columns.stream()
        .flatMap(column -> table.expression(column).stream())
        .allMatch(
            expression ->
                expression.form() == Derivation.Expression.Form.CONSTANT
                    || (store instanceof SupportsDerivedTables sql
                        && dependsOnTheRowAlone(
                            expression.sql(), table.madeBy().base(), sql.quoting())));
  }

  static boolean dependsOnTheRowAlone(
      String condition, TableSchema table, SqlToken.Quoting quoting) {
    List<SqlToken> tokens = SqlToken.split(condition, quoting);
    return IntStream.range(0, tokens.size())
        .allMatch(
            i -> {
              SqlToken token = tokens.get(i);
              SqlToken next = tokens.get(Math.min(i + 1, tokens.size() - 1));
              String word =
                  token.form() == SqlToken.Form.WORD ? token.text().toLowerCase(Locale.ROOT) : "";
              return switch (token.form()) {
                case NUMBER -> true;
                case STRING -> !CLOCK.matcher(token.text()).find();
                // They begin a variable, or a comment that is not known here.
                case SYMBOL -> !token.is("@") && !token.is("#");
                case WORD, QUOTED_NAME ->
                    KEYWORDS.contains(word)
                        || (next.is("(")
                            ? FUNCTIONS.contains(word)
                            : next.is(".")
                                ? token.text().equalsIgnoreCase(table.name().name())
                                : isWritten(table, token.text()));
              };
            });
  }

  /** A generated column may be computed when it is read. */
  private static boolean isWritten(TableSchema table, String column) {
    return table.column(column).filter(found -> found.generatedAs() == null).isPresent();
  }
}
