package dev.lockstep.connector.bigquery;

import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.FormatOptions;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobInfo;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.TableDataWriteChannel;
import com.google.cloud.bigquery.WriteChannelConfiguration;
import dev.lockstep.model.TableName;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Map;

/** Sends a file straight to a load job that appends it to a table. */
record LoadJobUpload(BigQueryService service, TableName table, AvroFile file) {
  private static final int CHUNK_BYTES = 8 << 20;

  /**
   * Returns once a job of this id exists. A failure does not say that none was made, so each try
   * first looks.
   */
  void as(JobId id) {
    service.create(
        client -> {
          if (client.getJob(id) == null) {
            send(client, id);
          }
        });
  }

  void andWait() {
    JobId id = service.newJobId(service.id(table).getDataset());
    as(id);
    service.await(id);
  }

  /** The channel is not closed after a failure, since that would load the part that it has. */
  private void send(BigQuery client, JobId id) {
    TableDataWriteChannel channel =
        client.writer(
            id,
            WriteChannelConfiguration.newBuilder(service.id(table), FormatOptions.avro())
                .setSchema(Schema.of(file.columns().stream().map(TypeMapping::field).toList()))
                .setUseAvroLogicalTypes(true)
                .setDecimalTargetTypes(List.of("NUMERIC", "BIGNUMERIC"))
                .setCreateDisposition(JobInfo.CreateDisposition.CREATE_NEVER)
                .setWriteDisposition(JobInfo.WriteDisposition.WRITE_APPEND)
                .setLabels(Map.of("tool", "lockstep"))
                .build());
    try {
      FileChannel bytes = file.finish();
      long allButOne = bytes.size() - 1;
      channel.setChunkSize(CHUNK_BYTES);
      for (long sent = 0; sent < allButOne; ) {
        sent += bytes.transferTo(sent, allButOne - sent, channel);
      }
      // The client never ends an upload whose last byte fills a chunk.
      channel.setChunkSize(2 * CHUNK_BYTES);
      bytes.transferTo(allButOne, 1, channel);
      channel.close();
    } catch (IOException failure) {
      throw AvroFile.failed(failure);
    }
  }
}
