package dev.lockstep.job.source;

import dev.lockstep.job.state.Encoding;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.converge.TableInput;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Sweeps, as a parallel and checkpointed source whose splits are ranges of keys. */
public record SweepSource(WatchSpec spec)
    implements Source<TableInput, SweepSplit, SweepEnumerator.State> {
  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<TableInput, SweepSplit> createReader(SourceReaderContext context) {
    return new SweepReader(context, spec);
  }

  @Override
  public SplitEnumerator<SweepSplit, SweepEnumerator.State> createEnumerator(
      SplitEnumeratorContext<SweepSplit> context) {
    return restoreEnumerator(context, SweepEnumerator.State.EMPTY);
  }

  @Override
  public SplitEnumerator<SweepSplit, SweepEnumerator.State> restoreEnumerator(
      SplitEnumeratorContext<SweepSplit> context, SweepEnumerator.State state) {
    return new SweepEnumerator(context, spec, state);
  }

  @Override
  public SimpleVersionedSerializer<SweepSplit> getSplitSerializer() {
    return Encoding.SPLIT.versioned();
  }

  @Override
  public SimpleVersionedSerializer<SweepEnumerator.State> getEnumeratorCheckpointSerializer() {
    return Encoding.SWEEPS.versioned();
  }
}
