package dev.lockstep.cli.compat;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.option.SideArguments;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** table-check's way to name two tables in BigQuery. */
public final class TableCheckOptions {
  private static final Pattern NAME =
      Pattern.compile("`?(?:(?<project>[^`/]+)[.:])?(?<dataset>\\w+)\\.(?<table>[^.`]+)`?");

  @Option(
      names = "--table-a",
      paramLabel = "TABLE",
      description = "The source, as project.dataset.table in BigQuery, in place of the arguments.")
  @Nullable String source;

  @Option(names = "--table-b", paramLabel = "TABLE", description = "The same for the target.")
  @Nullable String target;

  @Option(
      names = "--credentials",
      paramLabel = "FILE",
      description = "A service account's key file for those two.")
  @Nullable String credentials;

  /** Empty if the flags are not used. */
  public Optional<SideArguments> sides(boolean otherwiseNamed) {
    if (source == null && target == null && credentials == null) {
      return Optional.empty();
    }
    if (source == null || target == null || otherwiseNamed) {
      throw new LockstepException(
          "--table-a and --table-b go together, in place of URLs and tables. In a URL,"
              + " --credentials is credentials_path");
    }
    Matcher one = parse(source);
    Matcher other = parse(target);
    return Optional.of(
        new SideArguments(
            endpoint(one), endpoint(other), one.group("table"), other.group("table")));
  }

  private static Matcher parse(String name) {
    Matcher parts = NAME.matcher(name.strip());
    if (!parts.matches() || (parts.group("project") == null && billedProject() == null)) {
      throw new LockstepException(
          "'" + name + "' does not name a table in BigQuery. Write project.dataset.table");
    }
    return parts;
  }

  private Endpoint endpoint(Matcher name) {
    Map<String, String> options = new TreeMap<>();
    Stream.ofNullable(billedProject()).forEach(project -> options.put("billing_project", project));
    Stream.ofNullable(credentials).forEach(file -> options.put("credentials_path", file));
    return new Endpoint(
        Endpoint.BIGQUERY,
        name.group("project") == null ? requireNonNull(billedProject()) : name.group("project"),
        0,
        name.group("dataset"),
        null,
        null,
        options);
  }

  private static @Nullable String billedProject() {
    return StringUtils.trimToNull(System.getenv("GOOGLE_CLOUD_PROJECT"));
  }
}
