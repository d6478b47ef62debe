package dev.lockstep.connector.mysql;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.model.schema.Aspect;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.schema.Sequence;
import dev.lockstep.model.schema.SqlToken;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads the text of {@code SHOW CREATE TABLE}, since the catalog's own tables hide foreign keys and
 * checks from a user who may only read, and give a stale {@code AUTO_INCREMENT}.
 */
final class CreateTable {
  /** A stretch of tokens. What is in parentheses counts as one piece of it. */
  private record Piece(SqlToken first, int end, List<SqlToken> inside) {
    boolean is(String word) {
      return first.is(word);
    }

    List<String> names() {
      return inside.stream()
          .filter(token -> token.form() == SqlToken.Form.QUOTED_NAME)
          .map(SqlToken::text)
          .toList();
    }
  }

  private static final List<String> AFTER_DEFAULT =
      List.of(
          "ON",
          "COMMENT",
          "CHECK",
          "INVISIBLE",
          "AUTO_INCREMENT",
          "COLUMN_FORMAT",
          "STORAGE",
          "SRID",
          "WITHOUT");

  private final TableName table;
  private final String text;
  private final List<SchemaObject> objects = new ArrayList<>();
  private final Map<TableName, List<Sequence.Feed>> sequences = new LinkedHashMap<>();
  private BigInteger autoIncrement = BigInteger.ONE;
  private @Nullable Type counterType;

  /** The text is empty for a view. */
  CreateTable(TableName table, String text) {
    this.table = table;
    this.text = text;
    List<Piece> whole = pieces(SqlToken.split(text, SqlToken.Quoting.MYSQL));
    int body = indexOf(whole, "(");
    if (body >= 0) {
      elements(whole.get(body)).forEach(this::readElement);
      readOptions(whole.subList(body + 1, whole.size()));
    }
  }

  List<SchemaObject> objects() {
    return objects;
  }

  /**
   * The columns that each sequence feeds. The table's own name stands for its {@code
   * AUTO_INCREMENT}.
   */
  Map<TableName, List<Sequence.Feed>> sequences() {
    return sequences;
  }

  /** The greatest value that the {@code AUTO_INCREMENT} column can hold. */
  BigInteger maxAutoIncrement() {
    return BigInteger.TWO
        .pow(Math.min(Long.SIZE, requireNonNull(counterType).size()))
        .subtract(BigInteger.ONE);
  }

  BigInteger autoIncrement() {
    return autoIncrement;
  }

  private static List<Piece> pieces(List<SqlToken> tokens) {
    List<Piece> pieces = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      int start = i;
      for (int depth = tokens.get(i).is("(") ? 1 : 0; depth > 0 && i + 1 < tokens.size(); ) {
        SqlToken token = tokens.get(++i);
        depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      }
      pieces.add(
          new Piece(
              tokens.get(start),
              tokens.get(i).end(),
              i > start ? tokens.subList(start + 1, i) : List.of()));
    }
    return pieces;
  }

  /** The items of a list in parentheses. */
  private static List<List<Piece>> elements(Piece list) {
    List<List<Piece>> elements = new ArrayList<>(List.of(new ArrayList<>()));
    for (Piece piece : pieces(list.inside())) {
      if (piece.is(",")) {
        elements.add(new ArrayList<>());
      } else {
        elements.get(elements.size() - 1).add(piece);
      }
    }
    return elements;
  }

  /** Where these words first stand in a row, or -1. */
  private static int indexOf(List<Piece> pieces, String... words) {
    return IntStream.rangeClosed(0, pieces.size() - words.length)
        .filter(
            at -> IntStream.range(0, words.length).allMatch(i -> pieces.get(at + i).is(words[i])))
        .findFirst()
        .orElse(-1);
  }

  private String textOf(List<Piece> pieces) {
    return text.substring(pieces.get(0).first().start(), pieces.get(pieces.size() - 1).end());
  }

  private String textAt(List<Piece> pieces, int index) {
    return textOf(pieces.subList(index, index + 1));
  }

  private void readElement(List<Piece> element) {
    if (element.get(0).first().form() == SqlToken.Form.QUOTED_NAME) {
      readColumn(element.get(0).first().text(), element);
    } else if (indexOf(element, "FOREIGN", "KEY") >= 0) {
      readForeignKey(element);
    } else if (indexOf(element, "CHECK") >= 0) {
      readCheck(element.get(1).first().text(), element);
    } else if (indexOf(element, "KEY") >= 0) {
      readIndex(element);
    }
  }

  private void readColumn(String name, List<Piece> column) {
    if (column.get(1).is("enum") || column.get(1).is("set")) {
      List<String> labels =
          column.get(2).inside().stream()
              .filter(token -> token.form() == SqlToken.Form.STRING)
              .map(SqlToken::text)
              .toList();
      objects.add(
          SchemaObject.of(
              Aspect.TYPE, name, List.of(name), labels, "", textOf(column.subList(1, 3))));
    }
    int generated = indexOf(column, "ALWAYS", "AS", "(");
    if (generated >= 0) {
      addExpression(Aspect.GENERATED, name, textAt(column, generated + 2));
    }
    int given = indexOf(column, "DEFAULT") + 1;
    if (given > 0) {
      int end =
          IntStream.range(given + 1, column.size())
              .filter(i -> AFTER_DEFAULT.stream().anyMatch(column.get(i)::is))
              .findFirst()
              .orElse(column.size());
      readDefault(name, column.subList(given, end));
    }
    if (indexOf(column, "AUTO_INCREMENT") >= 0) {
      sequences.put(table, List.of(new Sequence.Feed(table, name, true, false)));
      counterType =
          TypeMapping.describe(
              column.get(1).first().text(),
              indexOf(column, "unsigned") < 0 ? "" : "unsigned",
              0,
              Long.SIZE);
      objects.add(
          SchemaObject.of(Aspect.SEQUENCE, name, List.of(name), List.of(), "", "AUTO_INCREMENT"));
    }
    if (indexOf(column, "ON", "UPDATE") >= 0) {
      // It is how another engine would do this.
      objects.add(
          SchemaObject.of(
              Aspect.TRIGGER,
              name,
              List.of(),
              List.of("update", "before"),
              MySqlDialect.INSTANCE.quote(name) + " = now()",
              "ON UPDATE CURRENT_TIMESTAMP"));
    }
    if (indexOf(column, "CHECK") >= 0) {
      readCheck(name, column);
    }
  }

  /** MariaDB has sequences too. */
  private void readDefault(String column, List<Piece> value) {
    List<Piece> pieces =
        SqlToken.split(textOf(value), SqlToken.Quoting.MYSQL).stream()
            .map(token -> new Piece(token, token.end(), List.of()))
            .toList();
    int call = indexOf(pieces, "nextval", "(");
    boolean direct = call == 0 && value.size() == 2;
    if (call >= 0) {
      String first = pieces.get(call + 2).first().text();
      TableName sequence =
          pieces.get(call + 3).is(".")
              ? new TableName(first, pieces.get(call + 4).first().text())
              : new TableName(table.schema(), first);
      sequences
          .computeIfAbsent(sequence, unused -> new ArrayList<>())
          .add(new Sequence.Feed(table, column, direct, false));
    }
    if (direct) {
      objects.add(
          SchemaObject.of(Aspect.SEQUENCE, column, List.of(column), List.of(), "", textOf(value)));
    } else {
      addExpression(Aspect.DEFAULT, column, textOf(value));
    }
  }

  private void addExpression(Aspect aspect, String column, String expression) {
    objects.add(
        SchemaObject.of(aspect, column, List.of(column), List.of(), expression, expression));
  }

  /** MariaDB's JSON is text with a check, which belongs to the type. */
  private void readCheck(String name, List<Piece> element) {
    String condition = textAt(element, indexOf(element, "CHECK") + 1);
    if (!condition.equals("(json_valid(" + MySqlDialect.INSTANCE.quote(name) + "))")) {
      objects.add(
          SchemaObject.of(Aspect.CHECK, name, List.of(), List.of(), condition, condition)
              .in(
                  indexOf(element, "NOT", "ENFORCED") >= 0
                      ? SchemaObject.State.DISABLED
                      : SchemaObject.State.SOUND));
    }
  }

  private void readForeignKey(List<Piece> element) {
    int own = indexOf(element, "FOREIGN", "KEY") + 2;
    boolean qualified = element.get(own + 3).is(".");
    String first = element.get(own + 2).first().text();
    List<String> rules =
        Stream.of("delete", "update")
            .flatMap(
                event ->
                    Stream.of("cascade", "set null", "set default")
                        .map(rule -> "on " + event + " " + rule))
            .filter(rule -> indexOf(element, rule.split(" ")) >= 0)
            .toList();
    objects.add(
        new SchemaObject(
            Aspect.FOREIGN_KEY,
            element.get(1).first().text(),
            element.get(own).names(),
            rules,
            "",
            new SchemaObject.Parent(
                qualified
                    ? new TableName(first, element.get(own + 4).first().text())
                    : new TableName(table.schema(), first),
                element.get(own + (qualified ? 5 : 3)).names()),
            SchemaObject.State.SOUND,
            textOf(element.subList(own, element.size()))));
  }

  /**
   * An index on the start of a column finds the same rows as one on all of it, but is not unique
   * alike.
   */
  private void readIndex(List<Piece> element) {
    Piece kind = element.get(0);
    int list = indexOf(element, "(");
    Aspect aspect =
        kind.is("PRIMARY") ? Aspect.KEY : kind.is("UNIQUE") ? Aspect.UNIQUE : Aspect.INDEX;
    List<List<Piece>> parts = elements(element.get(list));
    boolean special = kind.is("FULLTEXT") || kind.is("SPATIAL");
    boolean plain =
        !special
            && parts.stream()
                .allMatch(
                    part ->
                        !part.get(0).is("(")
                            && indexOf(part, "DESC") < 0
                            && (aspect == Aspect.INDEX || part.size() == 1));
    String body = (special ? kind.first().text() + " " : "") + textAt(element, list);
    List<String> columns =
        parts.stream()
            .map(part -> part.get(0).first())
            .filter(SqlToken::isName)
            .map(SqlToken::text)
            .toList();
    objects.add(
        SchemaObject.of(
                aspect,
                aspect == Aspect.KEY ? "PRIMARY" : element.get(list - 1).first().text(),
                columns,
                List.of(),
                plain ? "" : body,
                plain ? "(" + String.join(", ", columns) + ")" : body)
            .in(
                aspect == Aspect.INDEX
                        && (indexOf(element, "INVISIBLE") >= 0 || indexOf(element, "IGNORED") >= 0)
                    ? SchemaObject.State.DISABLED
                    : SchemaObject.State.SOUND));
  }

  private void readOptions(List<Piece> options) {
    int counter = indexOf(options, "AUTO_INCREMENT", "=");
    autoIncrement =
        counter < 0 ? autoIncrement : new BigInteger(options.get(counter + 2).first().text());
    int engine = indexOf(options, "ENGINE", "=");
    if (engine >= 0 && !options.get(engine + 2).is("InnoDB")) {
      String option = textOf(options.subList(engine, engine + 3));
      objects.add(SchemaObject.of(Aspect.TABLE, "", List.of(), List.of(option), "", option));
    }
    int by = indexOf(options, "PARTITION", "BY");
    if (by < 0) {
      return;
    }
    Piece last = options.get(options.size() - 1);
    boolean listed = !last.inside().isEmpty() && last.inside().get(0).is("PARTITION");
    String key =
        StringUtils.normalizeSpace(
            textOf(options.subList(by + 2, options.size() - (listed ? 1 : 0))));
    objects.add(SchemaObject.of(Aspect.PARTITION, "", List.of(), List.of("key"), key, key));
    for (List<Piece> partition : listed ? elements(last) : List.<List<Piece>>of()) {
      int values = indexOf(partition, "VALUES");
      if (values >= 0) {
        String bound =
            textOf(
                partition.subList(values, values + (partition.get(values + 1).is("IN") ? 3 : 4)));
        objects.add(
            SchemaObject.of(
                Aspect.PARTITION,
                partition.get(1).first().text(),
                List.of(),
                List.of(bound),
                "",
                bound));
      }
    }
  }
}
