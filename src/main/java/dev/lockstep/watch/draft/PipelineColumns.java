package dev.lockstep.watch.draft;

import java.util.Map;
import java.util.Optional;

/** Knows the columns and schemas that pipelines add for their own use, by their names. */
final class PipelineColumns {
  private static final Map<String, String> OWNERS =
      Map.of(
          "_peerdb_.*", "PeerDB",
          "_fivetran_.*", "Fivetran",
          "_airbyte_.*|_ab_cdc_.*", "Airbyte",
          "_sdc_.*", "Stitch",
          "datastream_metadata", "Datastream",
          "__(deleted|op|lsn|table|db|ts_ms|source_.*)", "Debezium");

  private PipelineColumns() {}

  static Optional<String> owner(String column) {
    return OWNERS.entrySet().stream()
        .filter(owner -> column.matches("(?is)" + owner.getKey()))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  static boolean marksDeleted(String column) {
    return column.matches(
        "(?i)_peerdb_is_deleted|_fivetran_deleted|_ab_cdc_deleted_at|_sdc_deleted_at|__deleted");
  }

  static boolean ordersVersions(String column) {
    return column.matches(
        "(?i)_peerdb_version|_fivetran_start|_airbyte_extracted_at|_sdc_sequence|__lsn|__source_ts_ms");
  }

  static boolean isOwnSchema(String schema) {
    return schema.matches(
        "(?is)pglogical|pgcopydb|_peerdb_internal|airbyte_internal|fivetran_metadata|awsdms_control");
  }
}
