package dev.lockstep.watch.converge;

import dev.lockstep.model.Key;
import dev.lockstep.model.LogPlace;
import dev.lockstep.model.Position;
import java.util.List;

/**
 * All that a converger needs of a change, unless one of its keys is in a round.
 *
 * @param keys one for each version that {@link ChangeDecoder} reads from it
 */
public record DigestedChange(Position begun, LogPlace place, List<Version> keys) {
  /** One key's row as the change left it, without its values. */
  public record Version(Key key, RowDigests digests) {}
}
