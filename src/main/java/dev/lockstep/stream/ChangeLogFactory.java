package dev.lockstep.stream;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;

/** Opens the change logs of one kind of store. Found by {@link ServiceLoader}. */
public interface ChangeLogFactory {
  List<String> schemes();

  /** The log that holds the changes to these tables, and perhaps to others. */
  ChangeLog log(Side side, Endpoint endpoint, String watch, Set<TableName> tables);

  static ChangeLogFactory of(Endpoint endpoint) {
    return ServiceLoader.load(ChangeLogFactory.class, ChangeLogFactory.class.getClassLoader())
        .stream()
        .map(ServiceLoader.Provider::get)
        .filter(streams -> streams.schemes().contains(endpoint.scheme()))
        .findFirst()
        .orElseThrow();
  }
}
