package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Pair;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Geography in PostGIS and MySQL. */
@Tag("postgis")
@Tag("mysql")
class ShapesIT {
  private static LocalPostgres server;
  private static Scratch postgis;

  @RegisterExtension final Scratches scratches = new Scratches();

  @BeforeAll
  static void start() throws IOException {
    server = Servers.postgres18();
    postgis =
        new Scratch(
            Engine.POSTGRES, "postgres", server.url("postgres"), () -> server.connect("postgres"));
    postgis.execute("CREATE EXTENSION postgis");
  }

  /** The library unpacks its binaries from an archive. */
  @AfterAll
  static void stop() throws IOException {
    server.close();
  }

  private static void fill(Scratch database, String table, String... shapes) {
    boolean mySql = database.engine().isMySqlLike();
    database.fill(
        table,
        "id int PRIMARY KEY, v " + (mySql ? "geometry" : "geography"),
        IntStream.range(0, shapes.length)
            .mapToObj(
                i ->
                    i
                        + ", "
                        + (mySql
                                ? "ST_GeomFromText('%s', 4326, 'axis-order=long-lat')"
                                : "ST_GeogFromText('%s')")
                            .formatted(shapes[i])));
  }

  @Test
  void shapesAreEqualHoweverTheyAreDrawn() {
    Scratch mySql = scratches.on(Engine.MYSQL_8_4);
    fill(
        postgis,
        "t",
        "POLYGON((0 0, 1 0, 1 1, 0 0))",
        "LINESTRING(0 0, 1 1)",
        "MULTIPOINT((1 2), (3 4))",
        "POINT(10 60)",
        "POINT(0.3 0)",
        "POINT(1e-20 0)");
    String[] copies = {
      "POLYGON((1 0, 1 1, 0 0, 1 0))",
      "LINESTRING(1 1, 0 0)",
      "MULTIPOINT((3 4), (1 2))",
      "POINT(60 10)",
      "POINT(0.30000000000000004 0)",
      "POINT(2e-20 0)"
    };
    fill(mySql, "t", copies);
    fill(postgis, "twin", copies);
    for (Pair pair :
        List.of(
            Pair.of(postgis, mySql),
            Pair.of(mySql, postgis),
            new Pair(postgis, "t", postgis, "twin", Scope.WHOLE))) {
      assertThat(pair.diff()).containsExactly("changed [3]", "changed [4]", "changed [5]");
    }
    Ran.between("repair", postgis, mySql, "--apply").exits(0);
    assertThat(mySql.query("SELECT ST_Latitude(v) FROM t WHERE id = 3")).containsExactly("60.0");
    fill(postgis, "t", copies[3]);
    Ran.between("repair", mySql, postgis, "--apply").exits(0);
    assertThat(postgis.query("SELECT ST_AsText(v) FROM t WHERE id = 3"))
        .containsExactly("POINT(10 60)");
  }

  @Test
  void aToleranceIsInMetresAsPostgisMeasuresThem() {
    fill(postgis, "t", "POINT(10 60)", "POINT(179.99999 0)");
    fill(postgis, "twin", "POINT(10.001 60.0002)", "POINT(-179.99999 0)");
    double metres =
        Double.parseDouble(
            postgis
                .query("SELECT max(ST_Distance(t.v, twin.v)) FROM t JOIN twin USING (id)")
                .get(0));
    Ran summary =
        Ran.lockstep("summary", postgis.url(), "t", "twin", "--tolerance", "v:3").exits(1);
    assertThat(Double.parseDouble(summary.column("v").gaps().max()))
        .isCloseTo(metres, within(1e-6));
    assertThat(summary.column("v").within()).isEqualTo(1);
    Ran.lockstep("diff", postgis.url(), "t", "twin", "--tolerance", "v:" + (metres + 0.001))
        .exits(0);
    Ran.lockstep("diff", postgis.url(), "t", "twin", "--tolerance", "v:" + (metres - 0.001))
        .exits(1);
  }

  @Test
  void heightsAndReferenceSystemsCount() {
    postgis.fill(
        "t",
        "id int PRIMARY KEY, v geometry",
        Stream.of(
            "1, 'POINT(1 2 3)'",
            "2, 'SRID=4326;POINT(1 2)'",
            "3, 'SRID=3857;LINESTRING(0 0, 2 2)'",
            "4, 'CIRCULARSTRING(0 0, 1 1, 2 0)'"));
    postgis.fill(
        "twin",
        "id int PRIMARY KEY, v geometry",
        Stream.of(
            "1, 'POINT(1 2 4)'",
            "2, 'SRID=3857;POINT(1 2)'",
            "3, 'SRID=3857;LINESTRING(0 0, 1 1, 2 2)'",
            "4, 'CIRCULARSTRING(0 0, 1 -1, 2 0)'"));
    assertThat(new Pair(postgis, "t", postgis, "twin", Scope.WHOLE).diff())
        .containsExactly("changed [1]", "changed [2]", "changed [4]");
    Ran.lockstep("repair", postgis.url(), "t", "twin", "--apply").exits(0);
  }
}
