package dev.lockstep.compare.schema;

import dev.lockstep.model.schema.Aspect;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.schema.SqlToken;
import java.util.List;
import java.util.Optional;

/** One side's objects of a table or a schema, with what it takes to read them. */
public record TableObjects(
    String engine, SqlToken.Quoting quoting, String schema, List<SchemaObject> objects) {
  Optional<SchemaObject> ofColumn(Aspect aspect, String column) {
    return objects.stream()
        .filter(object -> object.aspect() == aspect && object.columns().equals(List.of(column)))
        .findFirst();
  }

  boolean isUnique(String column) {
    return objects.stream()
        .anyMatch(
            object ->
                (object.aspect() == Aspect.KEY || object.aspect() == Aspect.UNIQUE)
                    && object.columns().contains(column));
  }
}
