package dev.lockstep.cli.option;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.model.spec.UserSql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for a copy that is meant to differ from its source. */
final class TransformOptions {
  @Option(
      names = "--expect",
      paramLabel = "COLUMN=SQL",
      description =
          "The target's column must equal this expression over the source's row; repeat it for"
              + " more.")
  List<String> expect = new ArrayList<>();

  @Option(
      names = "--target-expect",
      paramLabel = "COLUMN=SQL",
      description = "The source's column must equal this expression over the target's row.")
  List<String> targetExpect = new ArrayList<>();

  @Option(
      names = "--query",
      paramLabel = "SQL",
      description =
          "A SELECT in place of the source's table, whose name then only names the comparison.")
  @Nullable String query;

  @Option(names = "--target-query", paramLabel = "SQL", description = "The same for the target.")
  @Nullable String targetQuery;

  @Option(
      names = "--latest-by",
      paramLabel = "COLUMN",
      split = ",",
      description =
          "Take only the newest row of each key, on the side that has this column. More break"
              + " ties.")
  List<String> latestBy = new ArrayList<>();

  @Option(
      names = "--shard",
      paramLabel = "URL",
      description = "A further database that holds some of the source's rows; repeat it for more.")
  List<String> shards = new ArrayList<>();

  @Option(names = "--target-shard", paramLabel = "URL", description = "The same for the target.")
  List<String> targetShards = new ArrayList<>();

  Transforms toTransforms() {
    return new Transforms(
        oneSide("--", query, expect),
        oneSide("--target-", targetQuery, targetExpect),
        latestBy.stream().map(String::strip).toList(),
        null);
  }

  private static Transforms.OneSide oneSide(
      String prefix, @Nullable String query, List<String> written) {
    Map<String, UserSql> expect = new LinkedHashMap<>();
    for (String each : written) {
      String column = StringUtils.substringBefore(each, '=').strip();
      UserSql sql =
          new UserSql(StringUtils.substringAfter(each, '='), prefix + "expect " + column + ": ");
      if (column.isEmpty() || sql.text().isEmpty() || expect.put(column, sql) != null) {
        throw new LockstepException(
            "write " + prefix + "expect once for a column, as in 'email=lower(email)'");
      }
    }
    return new Transforms.OneSide(
        query == null ? null : new UserSql(query, prefix + "query: "), expect, List.of());
  }

  boolean hasShards() {
    return !shards.isEmpty() || !targetShards.isEmpty();
  }

  /** The side, of which this is the first server. */
  Endpoint withShards(Side side, Endpoint first) {
    return Endpoint.ofAll(
        Stream.concat(
                Stream.of(first),
                (side == Side.SOURCE ? shards : targetShards).stream().map(Endpoint::parse))
            .toList());
  }
}
