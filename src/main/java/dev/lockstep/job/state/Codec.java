package dev.lockstep.job.state;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** The binary form of an immutable type. */
public interface Codec<T> {
  void write(T value, DataOutputView out) throws IOException;

  T read(DataInputView in) throws IOException;
}
