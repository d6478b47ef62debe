package dev.lockstep.emulator;

import static java.util.Objects.requireNonNullElse;

import com.google.api.services.bigquery.model.ErrorProto;
import com.google.api.services.bigquery.model.Job;
import com.google.api.services.bigquery.model.JobConfigurationLoad;
import com.google.api.services.bigquery.model.JobConfigurationQuery;
import com.google.api.services.bigquery.model.JobConfigurationTableCopy;
import com.google.api.services.bigquery.model.JobStatistics;
import com.google.api.services.bigquery.model.JobStatistics2;
import com.google.api.services.bigquery.model.JobStatistics3;
import com.google.api.services.bigquery.model.JobStatus;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableReference;
import com.google.api.services.bigquery.model.TableSchema;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.zetasql.Value;
import java.io.BufferedInputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The emulator's tables and jobs. Jobs run by themselves, whether or not anybody waits for them.
 */
public final class Project {
  public static final String ID = "lockstep-test";
  static final String LOCATION = "europe-north1";
  static final String RESULTS = "_results";
  private static final long MIN_BILLED = 10L << 20;

  /** A query that read a table. */
  public record Billed(String sql, long bytes, int rows) {}

  public final Faults faults = new Faults();
  public final List<Billed> queries = new CopyOnWriteArrayList<>();
  public final List<String> loadJobs = new CopyOnWriteArrayList<>();

  /** Set to have loads only counted, for tables that the engine could not hold. */
  public volatile boolean countsOnly;

  public final AtomicLong rowsLoaded = new AtomicLong();

  final Map<String, Stored> tables = new ConcurrentHashMap<>();
  private final Map<String, Stored> deleted = new ConcurrentHashMap<>();
  private final Map<String, Job> jobs = new ConcurrentHashMap<>();
  private final ExecutorService workers;

  Project(ExecutorService workers) {
    this.workers = workers;
  }

  Stored table(String name) {
    return Optional.ofNullable(tables.get(name))
        .orElseThrow(() -> Refusal.notFound("Table " + name));
  }

  @CanIgnoreReturnValue
  Table create(Table table) {
    faults.reach(Faults.Step.CREATE_TABLE);
    if (table.getView() != null) {
      table.setSchema(
          new TableSchema()
              .setFields(
                  new ArrayList<>(
                      statement(table.getView().getQuery() + " LIMIT 0", new HashMap<>(), true)
                          .run()
                          .fields())));
    }
    table
        .setType(table.getView() == null ? "TABLE" : "VIEW")
        .setCreationTime(Stored.now() / 1000)
        .setLocation(LOCATION);
    if (tables.putIfAbsent(Stored.name(table.getTableReference()), new Stored(table)) != null) {
      throw new Refusal(
          409, "duplicate", "Already Exists: Table " + Stored.name(table.getTableReference()));
    }
    return table;
  }

  /** A patch may add nullable fields after those that there are, and sets labels one by one. */
  Table patch(String name, Table patch) {
    faults.reach(Faults.Step.PATCH_TABLE);
    Stored table = table(name);
    if (patch.getSchema() != null) {
      var fields = patch.getSchema().getFields();
      for (int i = 0; i < Math.max(fields.size(), table.fields().size()); i++) {
        if (i >= fields.size()
            || (i < table.fields().size()
                ? !fields.get(i).toString().equals(table.fields().get(i).toString())
                : "REQUIRED".equals(fields.get(i).getMode()))) {
          throw Refusal.invalid("Provided Schema does not match Table " + name);
        }
      }
      table.definition.setSchema(patch.getSchema());
    }
    if (patch.getExpirationTime() != null) {
      table.definition.setExpirationTime(patch.getExpirationTime());
    }
    Map<String, String> labels =
        new HashMap<>(requireNonNullElse(table.definition.getLabels(), Map.of()));
    labels.putAll(requireNonNullElse(patch.getLabels(), Map.of()));
    return table.definition.setLabels(labels);
  }

  Table delete(String name) {
    deleted.put(name, table(name));
    return tables.remove(name).definition;
  }

  /** Copies {@code table@millis}, which reaches the table that had the name then. */
  Job copy(Job job) {
    JobConfigurationTableCopy copy = job.getConfiguration().getCopy();
    String[] source =
        Stored.name(
                copy.getSourceTable() == null
                    ? copy.getSourceTables().get(0)
                    : copy.getSourceTable())
            .split("@", -1);
    long millis = Long.parseLong(source[1]);
    return accept(
        job,
        () -> {
          Stored then =
              Stream.of(tables, deleted)
                  .flatMap(all -> Stream.ofNullable(all.get(source[0])))
                  .filter(table -> table.definition.getCreationTime() <= millis)
                  .findFirst()
                  .orElseThrow(() -> Refusal.notFound("Table " + source[0] + "@" + millis));
          create(
              new Table()
                  .setTableReference(copy.getDestinationTable())
                  .setSchema(then.definition.getSchema())
                  .setExpirationTime(
                      Instant.parse(copy.getDestinationExpirationTime()).toEpochMilli()));
          table(Stored.name(copy.getDestinationTable())).write(then.rowsAt(millis * 1000));
          return new JobStatistics();
        });
  }

  /** Outside the two multi-regions, a job is found only with its location. */
  Job job(String id, String location) {
    faults.reach(Faults.Step.LOOK_AT_JOB);
    return Optional.ofNullable(jobs.get(id))
        .filter(job -> LOCATION.equals(location))
        .orElseThrow(() -> Refusal.notFound("Job " + id));
  }

  void requireUnused(Job job) {
    if (jobs.containsKey(job.getJobReference().getJobId())) {
      throw new Refusal(
          409, "duplicate", "Already Exists: Job " + job.getJobReference().getJobId());
    }
  }

  /** A job's id stays used, however the job ends. */
  private synchronized Job accept(Job job, Callable<JobStatistics> work) {
    requireUnused(job);
    String id = job.getJobReference().getJobId();
    if (!id.matches("[\\w-]{1,1024}")) {
      throw Refusal.invalid("Invalid job ID " + id);
    }
    long created = System.currentTimeMillis();
    jobs.put(
        id,
        job.setStatus(new JobStatus().setState("RUNNING"))
            .setStatistics(new JobStatistics().setCreationTime(created)));
    workers.execute(
        () -> {
          Job done = job.clone().setStatus(new JobStatus().setState("DONE"));
          try {
            done.setStatistics(work.call().setCreationTime(created));
          } catch (Exception failure) {
            ErrorProto error =
                new ErrorProto()
                    .setReason(failure instanceof Refusal refusal ? refusal.reason : "invalid")
                    .setMessage(
                        failure instanceof Refusal ? failure.getMessage() : failure.toString());
            done.getStatus().setErrorResult(error).setErrors(List.of(error));
          }
          jobs.put(id, done);
        });
    return job;
  }

  Job load(Job job, Path upload) {
    JobConfigurationLoad load = job.getConfiguration().getLoad();
    Job accepted =
        accept(
            job,
            () -> {
              try (InputStream bytes =
                  new BufferedInputStream(
                      Files.newInputStream(upload, StandardOpenOption.DELETE_ON_CLOSE))) {
                faults.reach(Faults.Step.RUN_LOAD);
                Stored table = table(Stored.name(load.getDestinationTable()));
                long count =
                    countsOnly
                        ? AvroLoad.count(bytes)
                        : append(table, AvroLoad.rows(bytes, load, table.fields()));
                rowsLoaded.addAndGet(count);
                return new JobStatistics().setLoad(new JobStatistics3().setOutputRows(count));
              }
            });
    loadJobs.add(job.getJobReference().getJobId());
    return accepted;
  }

  private synchronized long append(Stored table, List<List<Value>> rows) {
    table.write(Stream.concat(table.rows().stream(), rows.stream()).toList());
    return rows.size();
  }

  Job query(Job job) {
    JobConfigurationQuery query = job.getConfiguration().getQuery();
    if (Boolean.TRUE.equals(job.getConfiguration().getDryRun())) {
      Statement statement = statement(query.getQuery(), new HashMap<>(), false);
      List<TableFieldSchema> fields = statement.analyze();
      return job.setStatus(new JobStatus().setState("DONE"))
          .setStatistics(
              new JobStatistics()
                  .setCreationTime(System.currentTimeMillis())
                  .setQuery(
                      new JobStatistics2()
                          .setSchema(fields.isEmpty() ? null : new TableSchema().setFields(fields))
                          .setTotalBytesProcessed(statement.bytes())
                          .setReferencedTables(statement.tables())));
    }
    query.setDestinationTable(
        new TableReference()
            .setProjectId(ID)
            .setDatasetId(RESULTS)
            .setTableId(job.getJobReference().getJobId()));
    return accept(job, () -> run(query));
  }

  private JobStatistics run(JobConfigurationQuery query) {
    String sql = query.getQuery();
    boolean script =
        sql.startsWith("BEGIN TRANSACTION;\n") && sql.endsWith(";\nCOMMIT TRANSACTION;");
    List<String> statements =
        List.of(
            script
                ? StringUtils.substringBetween(sql, ";\n", ";\nCOMMIT").split(";\n", -1)
                : new String[] {sql});
    if (sql.contains("`")) {
      faults.reach(Faults.Step.RUN_QUERY);
    }
    Map<Stored, List<List<Value>>> uncommitted = new HashMap<>();
    long billed = 0;
    Zeta.Rows result = null;
    synchronized (this) {
      for (String each : statements) {
        if (result != null) {
          faults.reach(Faults.Step.MID_TRANSACTION);
        }
        Statement statement = statement(each, uncommitted, false);
        billed +=
            statement.bytes() == 0
                ? 0
                : Math.max(statement.bytes(), MIN_BILLED * statement.tables().size());
        if (query.getMaximumBytesBilled() != null && billed > query.getMaximumBytesBilled()) {
          throw new Refusal(
              400,
              "bytesBilledLimitExceeded",
              "Query exceeded limit for bytes billed: " + query.getMaximumBytesBilled());
        }
        result = statement.run();
      }
      uncommitted.forEach(Stored::write);
    }
    Stored destination =
        new Stored(
            new Table()
                .setTableReference(query.getDestinationTable())
                .setSchema(new TableSchema().setFields(result.fields())));
    destination.write(result.rows());
    tables.put(Stored.name(query.getDestinationTable()), destination);
    if (sql.contains("`")) {
      queries.add(new Billed(sql, billed, result.rows().size()));
    }
    return new JobStatistics().setQuery(new JobStatistics2().setTotalBytesBilled(billed));
  }

  /** A view may be defined without the filters that its tables demand. */
  private Statement statement(
      String sql, Map<Stored, List<List<Value>>> uncommitted, boolean defining) {
    return new Statement(
        sql,
        name ->
            defining
                ? new Stored(
                    new Table()
                        .setSchema(table(name).definition.getSchema())
                        .setView(table(name).definition.getView()))
                : table(name),
        uncommitted);
  }
}
