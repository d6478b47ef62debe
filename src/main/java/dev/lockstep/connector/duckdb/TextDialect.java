package dev.lockstep.connector.duckdb;

/** The ways in which programs write rows as text. Users name one in lower case. */
enum TextDialect {
  /**
   * As RFC 4180 and PostgreSQL's {@code COPY ... CSV} have it, where {@code ""} is the empty text.
   */
  CSV(""),

  /** {@code psql --csv} and spreadsheets write NULL and the empty text alike. */
  PSQL(""),
  EXCEL(""),

  /** {@code sqlite3 -csv}. */
  SQLITE(""),

  /** MySQL's {@code INTO OUTFILE}. */
  OUTFILE("\\N"),

  /** {@code mysql -B}. */
  BATCH("NULL"),

  /** The text format of PostgreSQL's {@code COPY}. */
  COPY("\\N");

  final String nullWord;

  TextDialect(String nullWord) {
    this.nullWord = nullWord;
  }

  boolean hasBackslashEscapes() {
    return !nullWord.isEmpty();
  }

  boolean mayLackHeader() {
    return this == SQLITE || this == OUTFILE || this == COPY;
  }

  boolean writesRawBytes() {
    return this == SQLITE || this == OUTFILE || this == BATCH;
  }

  boolean writesEmptyAsNull() {
    return this == PSQL || this == EXCEL;
  }

  /** Tab-separated output has no quotes, so one at the start of a value is part of it. */
  boolean quotes(char delimiter) {
    return !hasBackslashEscapes() || (this == OUTFILE && delimiter != '\t');
  }
}
