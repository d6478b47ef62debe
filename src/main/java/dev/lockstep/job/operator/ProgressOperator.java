package dev.lockstep.job.operator;

import static java.util.Objects.requireNonNull;

import dev.lockstep.spi.Stores;
import dev.lockstep.watch.LivePollerEnvironment;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.converge.TableInput;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.pipeline.PipelineBarrier;
import dev.lockstep.watch.progress.ProgressPoller;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link ProgressPoller} on each beat of its input. It runs off the task's thread, so that
 * a server that hangs holds up no checkpoint, and skips the beats that come meanwhile.
 */
@SuppressWarnings("NullAway.Init")
public // Flink sets the operator up in open().
final class ProgressOperator extends AbstractStreamOperator<TableInput>
    implements OneInputStreamOperator<Long, TableInput> {
  public static final double BEATS_A_SECOND = 2;
  private static final long serialVersionUID = 1L;

  private final WatchSpec spec;

  private transient BackgroundCalls background;
  private transient Stores stores;
  private transient Ledger ledger;
  private transient PipelineBarrier pipeline;
  private transient @Nullable ProgressPoller poller;
  private transient boolean busy;

  public ProgressOperator(WatchSpec spec) {
    this.spec = spec;
  }

  @Override
  public void open() {
    background = new BackgroundCalls(this, "lockstep-pacer", 1);
    stores = spec.openStores(1);
    ledger = spec.openLedger();
    pipeline = PipelineBarrier.of(spec.config(), stores);
    poller =
        new ProgressPoller(
            spec.config(),
            spec.pairs(),
            spec.streamed(),
            stores,
            pipeline,
            new LivePollerEnvironment(spec.config(), ledger));
  }

  @Override
  public void processElement(StreamRecord<Long> beat) {
    if (!busy) {
      busy = true;
      background.run(
          requireNonNull(poller)::poll,
          inputs -> {
            inputs.forEach(input -> output.collect(new StreamRecord<>(input)));
            busy = false;
          });
    }
  }

  @Override
  public void close() throws Exception {
    if (poller != null) {
      background.close();
      pipeline.close();
      stores.close();
      ledger.close();
    }
    super.close();
  }
}
