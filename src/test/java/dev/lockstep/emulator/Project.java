package dev.lockstep.emulator;

import static java.util.Objects.requireNonNullElse;

import com.google.api.services.bigquery.model.ErrorProto;
import com.google.api.services.bigquery.model.Job;
import com.google.api.services.bigquery.model.JobConfigurationLoad;
import com.google.api.services.bigquery.model.JobConfigurationQuery;
import com.google.api.services.bigquery.model.JobConfigurationTableCopy;
import com.google.api.services.bigquery.model.JobReference;
import com.google.api.services.bigquery.model.JobStatistics;
import com.google.api.services.bigquery.model.JobStatistics2;
import com.google.api.services.bigquery.model.JobStatistics3;
import com.google.api.services.bigquery.model.JobStatus;
import com.google.api.services.bigquery.model.RowLevelSecurityStatistics;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableReference;
import com.google.api.services.bigquery.model.TableSchema;
import com.google.cloud.bigquery.TableId;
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
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

  /** The one dataset that is in another location than the rest. */
  public static final String ABROAD = "abroad";

  static final String RESULTS = "_results";
  private static final long MIN_BILLED = 10L << 20;

  private static final List<String> RESERVED =
      List.of(
          "_PARTITION",
          "_TABLE_",
          "_FILE_",
          "_ROW_TIMESTAMP",
          "__ROOT__",
          "_COLIDENTIFIER",
          "_CHANGE_SEQUENCE_NUMBER",
          "_CHANGE_TYPE",
          "_CHANGE_TIMESTAMP");

  /** A query that read a table. */
  public record Billed(String sql, long bytes, int rows) {}

  public final Faults faults = new Faults();
  public final List<Billed> queries = new CopyOnWriteArrayList<>();
  public final List<String> loadJobs = new CopyOnWriteArrayList<>();

  /** Set to have loads only counted, for tables that the engine could not hold. */
  public volatile boolean countsOnly;

  /** Set to let the account see the jobs of others, as Resource Viewer does. */
  public volatile boolean seesAllJobs;

  /** The transactions that were started, however they ended. */
  public final AtomicLong transactions = new AtomicLong();

  public final AtomicLong rowsLoaded = new AtomicLong();

  final Map<String, Stored> tables = new ConcurrentHashMap<>();
  private final Map<String, Stored> deleted = new ConcurrentHashMap<>();
  private final Map<String, Job> jobs = new ConcurrentHashMap<>();
  private final Set<String> othersJobs = ConcurrentHashMap.newKeySet();
  private final ExecutorService workers;

  Project(ExecutorService workers) {
    this.workers = workers;
  }

  static String location(String dataset) {
    return dataset.equals(ABROAD) ? "asia-south1" : "europe-north1";
  }

  /** Has all further calls come from another account than the one that started the jobs so far. */
  public void changeAccount() {
    othersJobs.addAll(jobs.keySet());
  }

  /** Gives a table a row access policy. */
  public void guard(TableId table) {
    stored(table).guarded = true;
  }

  /** Takes a table's definition out of the account's sight. */
  public void conceal(TableId table) {
    stored(table).concealed = true;
  }

  /** Has a table's rows be in the streaming buffer. */
  public void streamInto(TableId table) {
    stored(table).unchangeable =
        new Refusal(
            400,
            "invalidQuery",
            "UPDATE or DELETE statement over table %s would affect rows in the streaming buffer, which is not supported"
                .formatted(table.getTable()));
  }

  /** Has a table be written by change data capture. */
  public void upsertInto(TableId table) {
    stored(table).unchangeable =
        Refusal.invalid(
            "DELETE/UPDATE/MERGE DMLs are currently not supported over tables that had UPSERT"
                + " streams.");
  }

  private Stored stored(TableId table) {
    return table(ID + "." + table.getDataset() + "." + table.getTable());
  }

  Table definition(String name) {
    if (table(name).concealed) {
      throw Refusal.denied("Table " + name, "bigquery.tables.get");
    }
    return table(name).definition;
  }

  private static void requireFreeNames(TableSchema schema) {
    for (TableFieldSchema field : schema.getFields()) {
      if (RESERVED.stream().anyMatch(field.getName().toUpperCase(Locale.ROOT)::startsWith)) {
        throw Refusal.invalid(
            "Invalid field name \"%s\". Field names are not allowed to start with the (case-insensitive) prefixes %s"
                .formatted(field.getName(), RESERVED));
      }
    }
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
    requireFreeNames(table.getSchema());
    table
        .setType(table.getView() == null ? "TABLE" : "VIEW")
        .setCreationTime(Stored.now() / 1000)
        .setLocation(location(table.getTableReference().getDatasetId()));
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
      requireFreeNames(patch.getSchema());
      table.redefine(patch.getSchema());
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
                  .setSchema(new TableSchema().setFields(then.fieldsAt(millis * 1000)))
                  .setExpirationTime(
                      Instant.parse(copy.getDestinationExpirationTime()).toEpochMilli()));
          table(Stored.name(copy.getDestinationTable())).write(then.rowsAt(millis * 1000));
          return new JobStatistics();
        });
  }

  /** Outside the two multi-regions, a job is found only with its location. */
  Job job(String id, String location) {
    faults.reach(Faults.Step.LOOK_AT_JOB);
    Job found =
        Optional.ofNullable(jobs.get(id))
            .filter(job -> location != null && location.equals(job.getJobReference().getLocation()))
            .orElseThrow(() -> Refusal.notFound("Job " + id));
    if (othersJobs.contains(id) && !seesAllJobs) {
      throw Refusal.denied("Job " + id, "bigquery.jobs.get");
    }
    return found;
  }

  /** A job runs where its tables are, and finds none that is elsewhere. */
  private static void locate(JobReference job, List<TableReference> tables) {
    for (TableReference table : tables) {
      String location = location(table.getDatasetId());
      job.setLocation(requireNonNullElse(job.getLocation(), location));
      if (!location.equals(job.getLocation())) {
        throw Refusal.notFound(
            "Dataset %s:%s was not found in location %s"
                .formatted(ID, table.getDatasetId(), job.getLocation()));
      }
    }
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
                locate(job.getJobReference(), List.of(load.getDestinationTable()));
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
      locate(job.getJobReference(), statement.tables());
      List<TableFieldSchema> fields = statement.analyze();
      return job.setStatus(new JobStatus().setState("DONE"))
          .setStatistics(
              new JobStatistics()
                  .setCreationTime(System.currentTimeMillis())
                  .setRowLevelSecurityStatistics(
                      statement.isGuarded()
                          ? new RowLevelSecurityStatistics().setRowLevelSecurityApplied(true)
                          : null)
                  .setQuery(
                      new JobStatistics2()
                          .setSchema(fields.isEmpty() ? null : new TableSchema().setFields(fields))
                          .setTotalBytesProcessed(statement.isGuarded() ? null : statement.bytes())
                          .setReferencedTables(statement.tables())));
    }
    query.setDestinationTable(
        new TableReference()
            .setProjectId(ID)
            .setDatasetId(RESULTS)
            .setTableId(job.getJobReference().getJobId()));
    return accept(job, () -> run(job.getJobReference(), query));
  }

  private JobStatistics run(JobReference job, JobConfigurationQuery query) {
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
    transactions.addAndGet(script ? 1 : 0);
    long billed = 0;
    boolean hidden = false;
    Zeta.Rows result = null;
    synchronized (this) {
      for (String each : statements) {
        if (result != null) {
          faults.reach(Faults.Step.MID_TRANSACTION);
        }
        Statement statement = statement(each, uncommitted, false);
        locate(job, statement.tables());
        hidden |= statement.isGuarded();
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
    return new JobStatistics()
        .setQuery(new JobStatistics2().setTotalBytesBilled(hidden ? null : billed));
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
