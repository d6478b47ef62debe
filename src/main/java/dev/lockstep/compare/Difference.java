package dev.lockstep.compare;

import dev.lockstep.model.Finding;
import dev.lockstep.model.Key;
import dev.lockstep.model.Row;
import org.jspecify.annotations.Nullable;

/** A row that is missing (no target), extra (no source) or changed. */
public record Difference(Key key, @Nullable Row source, @Nullable Row target) {
  public Finding.Type kind() {
    if (source == null) {
      return Finding.Type.EXTRA;
    }
    return target == null ? Finding.Type.MISSING : Finding.Type.CHANGED;
  }
}
