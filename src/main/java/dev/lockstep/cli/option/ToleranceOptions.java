package dev.lockstep.cli.option;

import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.model.spec.Tolerance;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Option;

/** The options that let values differ. */
public final class ToleranceOptions {
  /** Those of table-check, under which the noise of a float's last digits is no difference. */
  public static final ComparisonRules OF_SUMMARIES =
      ComparisonRules.of(Tolerance.parse("1e-15"), Tolerance.parse("1e-12"), List.of());

  @Option(
      names = "--tolerance",
      paramLabel = "GAP",
      description =
          "The gap to allow: 1e-9 for all floats, or price:0.01,at:2s by column. 0 is none.")
  List<String> absolute = new ArrayList<>();

  @Option(
      names = "--rel-tolerance",
      paramLabel = "SHARE",
      description = "The gap to allow, over the larger magnitude. Either tolerance is enough.")
  List<String> relative = new ArrayList<>();

  @Option(
      names = "--exact-precision",
      description = "Report a value that a coarser column of the target has rounded or cut.")
  boolean exactPrecision;

  @Option(
      names = "--unordered",
      paramLabel = "COLUMN",
      split = ",",
      description = "A column whose arrays may be in any order.")
  List<String> unordered = new ArrayList<>();

  @Option(
      names = "--custom-eq",
      paramLabel = "COLUMN:SQL",
      description =
          "In one database, the condition on source.COLUMN and target.COLUMN under which they are"
              + " equal.")
  List<String> custom = new ArrayList<>();

  @Option(
      names = "--kll-cols",
      paramLabel = "COLUMN",
      split = ",",
      description = "BigQuery's KLL sketches of floats, to compare by five quantiles.")
  List<String> floatSketches = new ArrayList<>();

  @Option(
      names = "--kll-int-cols",
      paramLabel = "COLUMN",
      split = ",",
      description = "The same for sketches of integers.")
  List<String> integerSketches = new ArrayList<>();

  @Option(
      names = "--kll-abs-tol",
      paramLabel = "GAP",
      description = "The tolerance of those quantiles (default: 0).")
  String sketchAbsolute = "0";

  @Option(
      names = "--kll-rel-tol",
      paramLabel = "SHARE",
      description = "Their relative tolerance (default: 0.05).")
  String sketchRelative = "0.05";

  public ComparisonRules toRules(TableArguments.Request request) {
    if (!custom.isEmpty() && !request.source().isOneDatabaseWith(request.target())) {
      throw new LockstepException(
          "--custom-eq is SQL on both tables, so they must be in one database. Give one URL, or use"
              + " --tolerance");
    }
    Map<String, Kind> sketches = new TreeMap<>();
    floatSketches.forEach(column -> sketches.put(column.strip(), Kind.FLOAT));
    integerSketches.forEach(column -> sketches.put(column.strip(), Kind.INTEGER));
    return new ComparisonRules(
        tolerance(absolute, sketches.keySet(), sketchAbsolute),
        tolerance(relative, sketches.keySet(), sketchRelative),
        unordered.stream().map(String::strip).toList(),
        conditions(),
        sketches,
        exactPrecision);
  }

  /** Whether some column is read through SQL of its own, and so not as it is stored. */
  public boolean derivesColumns() {
    return !custom.isEmpty() || !floatSketches.isEmpty() || !integerSketches.isEmpty();
  }

  private static Tolerance tolerance(
      List<String> written, Set<String> sketches, String ofSketches) {
    Tolerance quantiles = Tolerance.NONE;
    for (String column : sketches) {
      quantiles = quantiles.with(column, ofSketches);
    }
    return written.isEmpty()
        ? quantiles
        : Tolerance.parse(String.join(",", written)).over(quantiles);
  }

  private Map<String, String> conditions() {
    Map<String, String> conditions = new TreeMap<>();
    for (String written : custom) {
      String column = StringUtils.substringBefore(written, ':').strip();
      String condition = StringUtils.substringAfter(written, ':').strip();
      if (column.isEmpty() || condition.isEmpty() || conditions.put(column, condition) != null) {
        throw new LockstepException(
            "write --custom-eq once for a column, as in 'name:lower(source.name) ="
                + " lower(target.name)'");
      }
    }
    return conditions;
  }
}
