package dev.lockstep.spi.shard;

import dev.lockstep.model.Position;
import dev.lockstep.spi.replication.DoctorAdvice;
import dev.lockstep.spi.replication.Heartbeat;
import java.util.List;

/**
 * A heartbeat row for each of the source's servers, which holds that server's own position.
 *
 * @param rows by the source's server, its row on each of this side's servers that has it
 */
public record ShardedHeartbeat(List<List<Heartbeat>> rows) implements Heartbeat {

  @Override
  public List<DoctorAdvice> examine() {
    return rows.stream().flatMap(List::stream).flatMap(row -> row.examine().stream()).toList();
  }

  @Override
  public boolean write(Position position) {
    boolean written = true;
    for (int server = 0; server < rows.size(); server++) {
      for (Heartbeat row : rows.get(server)) {
        written &= row.write(position.on(server));
      }
    }
    return written;
  }

  @Override
  public Position read() {
    return Position.of(
        rows.stream()
            .map(
                copies ->
                    copies.stream().map(Heartbeat::read).reduce(Position::earliest).orElseThrow())
            .toList());
  }

  @Override
  public void remove() {
    rows.stream().flatMap(List::stream).forEach(Heartbeat::remove);
  }
}
