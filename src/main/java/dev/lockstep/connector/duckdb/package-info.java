/** All that is particular to DuckDB, and to the CSV and Parquet files that it reads. */
@NullMarked
package dev.lockstep.connector.duckdb;

import org.jspecify.annotations.NullMarked;
