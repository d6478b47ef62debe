package dev.lockstep.compare.schema;

import dev.lockstep.model.schema.SqlToken;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * One spelling for SQL that servers print in several: without needless casts, parentheses and
 * quotes, and with one name for each function that has many. Even one engine prints an expression
 * otherwise once it has been dumped and restored.
 */
final class CanonicalSql {
  /** It begins a literal, and no other word can begin with it. */
  private static final String LITERAL = "'";

  private static final int WHOLE = 20;

  /** How tightly each operator binds. */
  private static final List<Set<String>> OPERATORS =
      List.of(
          Set.of(",", "select", "where", "on", "having", "when", "then", "else"),
          Set.of("or"),
          Set.of("and"),
          Set.of("not"),
          Set.of("is"),
          Set.of("=", "<>", "<", ">", "<=", ">=", "<=>", "like", "in", "between"),
          Set.of("||", "&", "|", "~", "->", "->>"),
          Set.of("+", "-"),
          Set.of("*", "/", "%"),
          Set.of("::", "^", "collate"));

  private static final Set<String> NOW =
      Set.of("now", "current_timestamp", "localtimestamp", "transaction_timestamp");
  private static final Set<String> TYPE_WORDS =
      Set.of("varying", "precision", "with", "without", "time", "zone");

  /** PostgreSQL adds these by itself, and without a length they change no value. */
  private static final Set<String> TEXT_CASTS = Set.of("text", "character", "bpchar");

  /** How much of a spelling is let go. */
  enum Leniency {
    /** Only what a dump and a restore change. */
    ONE_ENGINE,

    /** Casts to numbers too, and the precision of the clock. */
    TEXT_ACROSS_ENGINES,

    /** The zeros of numbers and times too, in quotes or not. */
    ACROSS_ENGINES
  }

  private final Leniency leniency;

  private static final Map<String, String> SYNONYMS =
      Map.ofEntries(
          Map.entry("!=", "<>"),
          Map.entry("~~", "like"),
          Map.entry("true", LITERAL + 1),
          Map.entry("false", LITERAL + 0),
          Map.entry("curdate", "current_date"),
          Map.entry("lcase", "lower"),
          Map.entry("ucase", "upper"),
          Map.entry("ifnull", "coalesce"),
          Map.entry("character_length", "char_length"),
          Map.entry("gen_random_uuid", "uuid"),
          Map.entry("uuid_generate_v4", "uuid"));

  /** A word, or what was in brackets. {@code binding} is that of its loosest operator. */
  private record Item(List<String> words, String bracket, int binding) {
    static Item of(String word) {
      return new Item(List.of(word), "", WHOLE);
    }

    String word() {
      return bracket.isEmpty() ? words.get(0) : "";
    }

    boolean isConstant() {
      return bracket.equals("[")
          || (!words.isEmpty() && words.get(0).equals("["))
          || (words.size() == 1 && (isLiteral(words.get(0)) || words.get(0).equals("null")));
    }
  }

  private CanonicalSql(Leniency leniency) {
    this.leniency = leniency;
  }

  /** {@code names} gives each name's spelling, and {@code schema} is left out before one. */
  static List<String> of(
      String sql,
      SqlToken.Quoting quoting,
      String schema,
      UnaryOperator<String> names,
      Leniency leniency) {
    List<SqlToken> tokens = SqlToken.split(sql, quoting);
    List<String> words = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      SqlToken token = tokens.get(i);
      SqlToken next = tokens.get(Math.min(i + 1, tokens.size() - 1));
      if (token.isName() && token.text().equals(schema) && next.is(".")) {
        i++;
      } else if (token.form() == SqlToken.Form.STRING || token.form() == SqlToken.Form.NUMBER) {
        words.add(
            leniency == Leniency.ACROSS_ENGINES
                ? withoutZeros(token.text())
                : leniency == Leniency.ONE_ENGINE && token.form() == SqlToken.Form.NUMBER
                    ? token.text()
                    : LITERAL + token.text());
      } else if (token.form() == SqlToken.Form.QUOTED_NAME) {
        // A name in quotes must not be taken for a symbol.
        words.add(names.apply(token.text()).replaceFirst("^\\W", "\"$0"));
      } else if (!token.is("array")
          && !(token.isName()
              && next.form() == SqlToken.Form.STRING
              && next.start() == token.end())) {
        words.add(
            SYNONYMS.getOrDefault(
                token.text().toLowerCase(Locale.ROOT), names.apply(token.text())));
      }
    }
    return new CanonicalSql(leniency).read(words.iterator(), "").words();
  }

  private static String withoutZeros(String text) {
    return LITERAL
        + (text.matches("-?\\d{1,80}(\\.\\d{1,80})?")
            ? new BigDecimal(text).stripTrailingZeros().toPlainString()
            : text.replaceFirst("(:\\d\\d)(?:\\.0+|(\\.\\d*[1-9])0*)?(?:\\+00)?$", "$1$2"));
  }

  private static boolean isLiteral(String word) {
    return word.startsWith(LITERAL);
  }

  /** Whether they are the same but for their constants, and so surely mean different things. */
  static boolean differInConstants(List<String> one, List<String> other) {
    return one.size() == other.size()
        && IntStream.range(0, one.size())
            .allMatch(
                i ->
                    one.get(i).equals(other.get(i))
                        || (isLiteral(one.get(i)) && isLiteral(other.get(i))));
  }

  private Item read(Iterator<String> words, String bracket) {
    List<Item> items = new ArrayList<>();
    while (words.hasNext()) {
      String word = words.next();
      if (!bracket.isEmpty() && (word.equals(")") || word.equals("]"))) {
        break;
      }
      items.add(word.equals("(") || word.equals("[") ? read(words, word) : Item.of(word));
    }
    dropCasts(items);
    for (int i = 0; i < items.size(); i++) {
      respell(items, i);
    }
    return join(items, bracket);
  }

  private static String wordAt(List<Item> items, int index) {
    return index < 0 || index >= items.size() ? "" : items.get(index).word();
  }

  private void dropCasts(List<Item> items) {
    for (int i = 1; i < items.size() - 1; i++) {
      if (!wordAt(items, i).equals("::")) {
        continue;
      }
      String type = wordAt(items, i + 1);
      int end = wordAt(items, i + 2).equals(".") ? Math.min(items.size(), i + 4) : i + 2;
      boolean sized = false;
      for (;
          end < items.size()
              && (TYPE_WORDS.contains(wordAt(items, end)) || !items.get(end).bracket().isEmpty());
          end++) {
        sized |= items.get(end).bracket().equals("(");
      }
      if (items.get(i - 1).isConstant()
          || (!sized
              && (TEXT_CASTS.contains(type)
                  || (type.equals("numeric") && leniency != Leniency.ONE_ENGINE)))) {
        // A restored view names a constant's column after its type.
        boolean named = wordAt(items, end).equals("as") && wordAt(items, end + 1).equals(type);
        items.subList(i--, named ? end + 2 : end).clear();
      }
    }
  }

  /** Rewrites the phrase that begins here, if it has a plainer spelling. */
  private void respell(List<Item> items, int at) {
    String word = wordAt(items, at);
    Item next = at + 1 < items.size() ? items.get(at + 1) : Item.of("");
    Item third = at + 2 < items.size() ? items.get(at + 2) : Item.of("");
    boolean listed = third.bracket().equals("(") && third.words().size() > 1 && third.isConstant();
    if (NOW.contains(word) || word.equals("current_date")) {
      boolean kept =
          next.bracket().isEmpty() || (leniency == Leniency.ONE_ENGINE && !next.words().isEmpty());
      replace(items, at, kept ? 1 : 2, Item.of(NOW.contains(word) ? "now" : word));
    } else if (word.equals("nextval") && !next.bracket().isEmpty()) {
      replace(items, at, 2, Item.of(word));
    } else if (word.equals("as") && next.word().equals("\"?column?")) {
      replace(items, at, 2);
    } else if (word.equals("!~~")) {
      replace(items, at, 1, Item.of("not"), Item.of("like"));
    } else if (word.equals("-")
        && next.words().size() == 1
        && isLiteral(next.words().get(0))
        && (at == 0 || binding(wordAt(items, at - 1)) < WHOLE)) {
      replace(items, at, 2, Item.of(LITERAL + "-" + next.words().get(0).substring(1)));
    } else if (listed && List.of("= any", "<> all").contains(word + " " + next.word())) {
      replace(
          items,
          at,
          3,
          Item.of("in"),
          new Item(third.words().subList(1, third.words().size() - 1), "(", 0));
      items.addAll(at, word.equals("=") ? List.of() : List.of(Item.of("not")));
    } else if (next.word().equals("between")
        && wordAt(items, at + 3).equals("and")
        && binding(word) == WHOLE
        && binding(wordAt(items, at - 1)) != binding("+")
        && at + 4 < items.size()) {
      replace(items, at + 1, 3, Item.of(">="), third, Item.of("and"), items.get(at), Item.of("<="));
    }
  }

  private static void replace(List<Item> items, int at, int count, Item... others) {
    items.subList(at, at + count).clear();
    items.addAll(at, List.of(others));
  }

  private static int binding(String word) {
    return IntStream.range(0, OPERATORS.size())
        .filter(i -> OPERATORS.get(i).contains(word))
        .findFirst()
        .orElse(WHOLE);
  }

  private static Item join(List<Item> items, String bracket) {
    List<String> words = new ArrayList<>();
    int loosest = WHOLE;
    for (int i = 0; i < items.size(); i++) {
      Item item = items.get(i);
      boolean bare =
          item.bracket().isEmpty() || (item.bracket().equals("(") && needsNoParentheses(items, i));
      words.addAll(bare ? List.of() : List.of(item.bracket()));
      words.addAll(item.words());
      words.addAll(bare ? List.of() : List.of(")"));
      loosest =
          Math.min(
              loosest,
              item.bracket().isEmpty() ? binding(item.word()) : bare ? item.binding() : WHOLE);
    }
    return new Item(words, bracket, loosest);
  }

  private static boolean needsNoParentheses(List<Item> items, int at) {
    String before = wordAt(items, at - 1);
    if (before.equals("in") || (at > 0 && binding(before) == WHOLE)) {
      return false;
    }
    int own = items.get(at).binding();
    int left = at == 0 ? 0 : binding(before);
    int right = binding(wordAt(items, at + 1)) % WHOLE;
    return items.size() == 1
        || (own > 0 && own >= right && (own > left || (own == left && own <= binding("and"))));
  }
}
