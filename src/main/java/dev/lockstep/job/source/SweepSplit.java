package dev.lockstep.job.source;

import dev.lockstep.diff.bisect.Chunk;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.watch.converge.ConvergerInput;
import org.apache.flink.api.connector.source.SourceSplit;
import org.jspecify.annotations.Nullable;

/**
 * One chunk of one sweep. Its fields are a stored format.
 *
 * @param failure why the chunk could not be cut; a reader passes it on, as the enumerator cannot
 * @param definition by which it was cut, if it is the whole table and was only just described
 */
public record SweepSplit(
    TablePair pair,
    ConvergerInput.SweepAttempt sweep,
    boolean routine,
    long index,
    Chunk chunk,
    @Nullable String failure,
    @Nullable PairDefinition definition)
    implements SourceSplit {
  @Override
  public String splitId() {
    return pair.id() + "/" + sweep.attempt() + "/" + index;
  }
}
