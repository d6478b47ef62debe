package dev.lockstep.stream;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.flink.api.connector.source.Source;

/** Makes the Flink sources of one kind of store. Found by {@link ServiceLoader}. */
public interface ChangeStreams {
  List<String> schemes();

  /**
   * The changes that the capture of this watch holds, to be read with a parallelism of one. The
   * source outlasts its server's absence, and starts with a gap unless it is restored.
   */
  Source<StreamEvent, ?, ?> source(Side side, Endpoint endpoint, String watch);

  static ChangeStreams of(Endpoint endpoint) {
    return ServiceLoader.load(ChangeStreams.class, ChangeStreams.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .filter(streams -> streams.schemes().contains(endpoint.scheme()))
        .findFirst()
        .orElseThrow(
            () ->
                new LockstepException(
                    endpoint.scheme()
                        + " has no change stream, so it cannot be watched. Use lockstep diff"));
  }
}
