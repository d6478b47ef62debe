package dev.lockstep.job.source;

import dev.lockstep.model.StreamEvent;
import java.io.Serializable;
import java.util.List;

/** The events that a stream's reader hands over at once. No checkpoint falls between them. */
public record EventBatch(List<StreamEvent> events) implements Serializable {}
