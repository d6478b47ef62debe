package dev.lockstep.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Difference;
import dev.lockstep.compare.FindingWriter;
import dev.lockstep.diff.DiffListener;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts what a diff finds into the API's terms. */
final class ApiDiffListener implements DiffListener {
  private final FindingQueue mailbox;
  private final Consumer<Progress> progress;
  private final List<String> notes = new ArrayList<>();
  private @Nullable Comparison scanned;
  private volatile @Nullable Throwable firstFailure;

  ApiDiffListener(FindingQueue mailbox, Consumer<Progress> progress) {
    this.mailbox = mailbox;
    this.progress = progress;
  }

  @Nullable Throwable firstFailure() {
    return firstFailure;
  }

  synchronized Summary summarize(dev.lockstep.model.result.DiffSummary whole) {
    return new Summary(
        Summary.Verdict.valueOf(whole.verdict().name()),
        whole.total(table -> table.sourceRows()),
        whole.total(table -> table.targetRows()),
        whole.total(table -> table.missing()),
        whole.total(table -> table.extra()),
        whole.total(table -> table.changed() + table.duplicate()),
        List.copyOf(whole.notCompared()),
        List.copyOf(notes));
  }

  @Override
  public synchronized void note(String text) {
    notes.add(text);
  }

  @Override
  public String failed(Throwable failure) {
    firstFailure = requireNonNullElse(firstFailure, failure);
    return failure instanceof LockstepException known ? known.getMessage() : failure.toString();
  }

  @Override
  public void schema(dev.lockstep.model.result.Finding finding) {
    send(finding);
  }

  @Override
  public void begin(Comparison comparison, Fingerprint fingerprint) {
    scanned = comparison;
    progress(0);
  }

  @Override
  public boolean difference(Comparison comparison, Difference difference) {
    send(new FindingWriter(comparison, true, Long.MAX_VALUE).of(difference));
    return true;
  }

  private void send(dev.lockstep.model.result.Finding finding) {
    Map<String, Finding.Values> columns = new LinkedHashMap<>();
    finding
        .columns()
        .forEach(
            (name, values) ->
                columns.put(name, new Finding.Values(values.source(), values.target())));
    try {
      mailbox.put(
          new Finding(
              Finding.Kind.valueOf(finding.kind().name()),
              finding.table(),
              Collections.unmodifiableMap(finding.key()),
              Collections.unmodifiableMap(columns),
              finding.shards()));
    } catch (InterruptedException cancelled) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void progress(long sourceRows) {
    Comparison table = requireNonNull(scanned);
    progress.accept(
        new Progress(table.table(), sourceRows, table.definition().source().estimatedRows()));
  }

  @Override
  public void end() {}
}
