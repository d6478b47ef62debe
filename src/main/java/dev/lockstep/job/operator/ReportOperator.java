package dev.lockstep.job.operator;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.watch.WatchSpec;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.Outbox;
import dev.lockstep.watch.ledger.StatusHistory;
import dev.lockstep.watch.notify.KafkaPublisher;
import dev.lockstep.watch.notify.KafkaTopicAdmin;
import dev.lockstep.watch.notify.Notification;
import dev.lockstep.watch.notify.StatusAggregator;
import dev.lockstep.watch.notify.TerminalPrinter;
import dev.lockstep.watch.notify.WebhookNotifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the {@link StatusAggregator}, and the chores that concern the whole watch: delivering the
 * outboxes, asking after Kafka, posting to the webhook, and keeping the ledger's history and its
 * size.
 */
@SuppressWarnings("NullAway.Init")
public // Flink sets the operator up in open().
final class ReportOperator extends AbstractStreamOperator<Notification>
    implements OneInputStreamOperator<Notification, Notification> {
  private static final Logger CHORES = LoggerFactory.getLogger(ReportOperator.class);
  private static final long serialVersionUID = 1L;
  private static final long PUBLISH_MILLIS = 200;

  /**
   * How soon an announcement is in the outboxes, and how often they are looked at for a while after
   * one.
   */
  private static final long DELIVERY_MILLIS = 50;

  /** One for each chore, as a delivery may block for good. */
  private static final int CHORE_THREADS = 5;

  private static final long CHORE_MILLIS = 1000;
  private static final long EXPIRY_MILLIS = 60_000;

  private final WatchSpec spec;
  private transient StatusAggregator reporter;

  /** Kafka's publisher reads it from a thread of its own. */
  private transient volatile WatchSpec.Tables watched;

  private transient BackgroundCalls background;
  private transient @Nullable Deque<AutoCloseable> opened;
  private transient long announcedAt;

  /** The deliveries that wait for an announcement. */
  private transient List<Runnable> dormant;

  private transient @Nullable String brokerTrouble;
  private transient @Nullable String deliveryTrouble;

  public ReportOperator(WatchSpec spec) {
    this.spec = spec;
  }

  @Override
  public void open() {
    Config config = spec.config();
    opened = new ArrayDeque<>();
    dormant = new ArrayList<>();
    background = new BackgroundCalls(this, "lockstep-chores", CHORE_THREADS);
    Ledger ledger = keep(spec.openLedger());
    Ledger rosters = keep(spec.openLedger());
    watched = spec.tables(rosters, null);
    reporter =
        new StatusAggregator(
            List.copyOf(watched.byId().keySet()),
            ledger.openCounts(),
            config.rounds().maxLag(),
            this::emit,
            now());
    StatusHistory.Recorder history =
        ledger.history().recorder(config.operations().retention(), now());
    var unused =
        getProcessingTimeService()
            .scheduleWithFixedDelay(
                due -> {
                  // A new table is in the roster before any verdict that should wait for it.
                  WatchSpec.Tables current = spec.tables(rosters, watched);
                  if (!current.roster().equals(watched.roster())) {
                    watched = current;
                    reporter.expect(current.byId().keySet(), now());
                  }
                  String trouble = brokerTrouble == null ? deliveryTrouble : brokerTrouble;
                  reporter.publish(
                      trouble == null ? null : Reason.Code.KAFKA_UNAVAILABLE.saying(trouble),
                      now());
                },
                0,
                PUBLISH_MILLIS);
    var unusedToo =
        getProcessingTimeService()
            .scheduleWithFixedDelay(
                due -> {
                  history
                      .record(reporter.latest(), now())
                      .forEach(entry -> emit(new Notification.Stored(entry)));
                  wakeDeliveries();
                },
                0,
                CHORE_MILLIS);
    ledger.keepOnly(watched.byId().keySet());
    repeat(
        status -> expire(ledger),
        more ->
            more
                ? CHORE_MILLIS
                : Math.min(EXPIRY_MILLIS, config.operations().retention().toMillis() / 4));
    if (config.kafka() != null) {
      KafkaTopicAdmin broker = keep(new KafkaTopicAdmin(config.kafka()));
      repeat(
          status -> broker.trouble(),
          trouble -> {
            brokerTrouble = trouble.orElse(null);
            return CHORE_MILLIS;
          });
      KafkaPublisher publisher =
          keep(
              new KafkaPublisher(
                  config, keep(spec.openLedger()), table -> watched.byId().containsKey(table)));
      deliver(publisher::deliver, trouble -> deliveryTrouble = trouble.orElse(null));
    }
    if (spec.terminal() != null) {
      TerminalPrinter printer =
          new TerminalPrinter(
              config, spec.terminal(), keep(spec.openLedger()).outbox(Outbox.Output.TERMINAL));
      deliver(printer::deliver, trouble -> {});
    }
    Config.Webhook hook = config.operations().webhook();
    if (hook != null) {
      WebhookNotifier webhook = new WebhookNotifier(hook, config.name(), keep(spec.openLedger()));
      repeat(
          status -> {
            webhook.postIfChanged(status, now());
            return PUBLISH_MILLIS;
          },
          rest -> rest);
    }
  }

  /** Runs a chore off the task's thread, again and again. Its outcome decides the rest between. */
  private <T> void repeat(Function<WatchStatus, T> chore, ToLongFunction<T> rest) {
    WatchStatus status = reporter.latest();
    background.run(
        () -> chore.apply(status),
        outcome -> {
          var unused =
              getProcessingTimeService()
                  .registerTimer(now() + rest.applyAsLong(outcome), due -> repeat(chore, rest));
        });
  }

  /**
   * Empties an outbox again and again while records are being announced, and otherwise once a
   * second.
   */
  private void deliver(Runnable delivery, Consumer<Optional<String>> onOutcome) {
    background.run(
        () -> attempt(delivery),
        trouble -> {
          onOutcome.accept(trouble);
          Runnable again =
              () -> {
                var unused =
                    getProcessingTimeService()
                        .registerTimer(
                            now() + (trouble.isEmpty() ? DELIVERY_MILLIS : CHORE_MILLIS),
                            due -> deliver(delivery, onOutcome));
              };
          if (trouble.isEmpty() && now() - announcedAt > CHORE_MILLIS) {
            dormant.add(again);
          } else {
            again.run();
          }
        });
  }

  private void wakeDeliveries() {
    dormant.forEach(Runnable::run);
    dormant.clear();
  }

  /** Returns why the step failed, if it did. */
  private static Optional<String> attempt(Runnable step) {
    try {
      step.run();
      return Optional.empty();
    } catch (LockstepException failure) {
      return Optional.of(failure.getMessage());
    }
  }

  private boolean expire(Ledger ledger) {
    try {
      return ledger.expire(now() - spec.config().operations().retention().toMillis());
    } catch (LockstepException failure) {
      CHORES.warn("Old entries were not deleted this time: {}", failure.getMessage());
      return false;
    }
  }

  private <T extends AutoCloseable> T keep(T resource) {
    requireNonNull(opened).push(resource);
    return resource;
  }

  @Override
  public void processElement(StreamRecord<Notification> notice) {
    reporter.accept(notice.getValue(), now());
  }

  private void emit(Notification notice) {
    if (notice instanceof Notification.Announced) {
      announcedAt = now();
      wakeDeliveries();
    }
    output.collect(new StreamRecord<>(notice));
  }

  private long now() {
    return getProcessingTimeService().getCurrentProcessingTime();
  }

  @Override
  public void close() throws Exception {
    if (opened != null) {
      background.close();
      org.apache.flink.util.IOUtils.closeAll(opened);
    }
    super.close();
  }
}
