package dev.lockstep.job.state;

import dev.lockstep.job.EncodingSerializer;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** An {@link Encoding} as the type of a stream. */
final class EncodingType<T> extends TypeInformation<T> {
  private static final long serialVersionUID = 1L;

  private final String name;

  EncodingType(String name) {
    this.name = name;
  }

  @Override
  public TypeSerializer<T> createSerializer(SerializerConfig config) {
    return new EncodingSerializer<>(name);
  }

  @Override
  public Class<T> getTypeClass() {
    return Encoding.<T>named(name).type();
  }

  @Override
  public boolean isBasicType() {
    return false;
  }

  @Override
  public boolean isTupleType() {
    return false;
  }

  @Override
  public boolean isKeyType() {
    return false;
  }

  @Override
  public int getArity() {
    return 1;
  }

  @Override
  public int getTotalFields() {
    return 1;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof EncodingType<?>;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof EncodingType<?> type && type.name.equals(name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
