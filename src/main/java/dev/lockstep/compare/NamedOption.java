package dev.lockstep.compare;

import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Scope;
import java.util.stream.Stream;

/** An option's mention of a column, which must match one to have its effect. */
public record NamedOption(Purpose purpose, String name) {
  /** What the column is named for. */
  public enum Purpose {
    COMPARE("to compare"),
    IGNORE("to ignore"),
    RENAME("to rename"),
    SOFT_DELETE("to mark rows as deleted"),
    TOLERATE("to give a tolerance or to be unordered"),
    EXPECT("to expect"),
    RANK("to tell the latest row");

    private final String words;

    Purpose(String words) {
      this.words = words;
    }
  }

  /** Every mention in a scope. */
  public static Stream<NamedOption> in(Scope scope) {
    return Stream.of(
            scope.columns().stream().map(name -> new NamedOption(Purpose.COMPARE, name)),
            scope.ignore().stream().map(name -> new NamedOption(Purpose.IGNORE, name)),
            scope.renames().keySet().stream().map(name -> new NamedOption(Purpose.RENAME, name)),
            Stream.ofNullable(scope.sourceFilter().softDelete())
                .map(name -> new NamedOption(Purpose.SOFT_DELETE, name)),
            scope.leeway().names().map(name -> new NamedOption(Purpose.TOLERATE, name)),
            Stream.of(Side.values())
                .flatMap(side -> scope.transforms().on(side).expect().keySet().stream())
                .map(name -> new NamedOption(Purpose.EXPECT, name)),
            scope.transforms().latestBy().stream().map(name -> new NamedOption(Purpose.RANK, name)))
        .flatMap(each -> each);
  }

  @Override
  public String toString() {
    return name + " " + purpose.words;
  }
}
