package dev.lockstep.job;

import dev.lockstep.config.Config;
import dev.lockstep.model.TablePair;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Runs the {@link Reporter}, and tells it when findings cannot reach Kafka. */
@SuppressWarnings("NullAway.Init") // Flink sets the operator up in open().
final class ReportOperator extends AbstractStreamOperator<Notice>
    implements OneInputStreamOperator<Notice, Notice> {
  private static final long serialVersionUID = 1L;
  private static final long PUBLISH_MILLIS = 200;
  private static final long BROKER_MILLIS = 1000;

  private final WatchSpec spec;

  private transient Reporter reporter;
  private transient Background background;
  private transient @Nullable Broker broker;
  private transient @Nullable String obstacle;

  ReportOperator(WatchSpec spec) {
    this.spec = spec;
  }

  @Override
  public void open() {
    reporter =
        new Reporter(
            spec.pairs().stream().map(TablePair::id).toList(),
            spec.config().rounds().maxLag(),
            notice -> output.collect(new StreamRecord<>(notice)),
            now());
    var unused =
        getProcessingTimeService()
            .scheduleWithFixedDelay(due -> reporter.publish(obstacle, now()), 0, PUBLISH_MILLIS);
    Config.Kafka kafka = spec.config().kafka();
    if (kafka != null) {
      background = new Background(this, "lockstep-broker", 1);
      broker = new Broker(kafka);
      checkBroker(broker);
    }
  }

  private void checkBroker(Broker kafka) {
    background.run(
        kafka::trouble,
        trouble -> {
          obstacle = trouble.orElse(null);
          var unused =
              getProcessingTimeService()
                  .registerTimer(now() + BROKER_MILLIS, due -> checkBroker(kafka));
        });
  }

  @Override
  public void processElement(StreamRecord<Notice> notice) {
    reporter.accept(notice.getValue(), now());
  }

  private long now() {
    return getProcessingTimeService().getCurrentProcessingTime();
  }

  @Override
  public void close() throws Exception {
    if (broker != null) {
      background.close();
      broker.close();
    }
    super.close();
  }
}
