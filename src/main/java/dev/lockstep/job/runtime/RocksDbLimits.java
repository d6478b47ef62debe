package dev.lockstep.job.runtime;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;

/**
 * Every checkpoint adds to RocksDB's log and to its manifest, and copies the manifest whole. Left
 * alone, the one grows to 100 MB and the other to 1 GB.
 */
public final class RocksDbLimits implements RocksDBOptionsFactory {
  private static final long serialVersionUID = 1L;
  private static final long MANIFEST_BYTES = 64 << 10;
  private static final long LOG_BYTES = 512 << 10;

  @Override
  public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> toClose) {
    return options
        .setMaxManifestFileSize(MANIFEST_BYTES)
        .setMaxLogFileSize(LOG_BYTES)
        .setKeepLogFileNum(2);
  }

  @Override
  public ColumnFamilyOptions createColumnOptions(
      ColumnFamilyOptions options, Collection<AutoCloseable> toClose) {
    return options;
  }
}
