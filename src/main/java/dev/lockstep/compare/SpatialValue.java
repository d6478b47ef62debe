package dev.lockstep.compare;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.sf.geographiclib.Geodesic;
import net.sf.geographiclib.GeodesicData;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.CoordinateSequence;
import org.locationtech.jts.geom.CoordinateSequenceFilter;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryCollection;
import org.locationtech.jts.geom.LineSegment;
import org.locationtech.jts.geom.PrecisionModel;
import org.locationtech.jts.geom.util.LinearComponentExtracter;
import org.locationtech.jts.geom.util.PolygonExtracter;
import org.locationtech.jts.io.ByteOrderValues;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKBReader;
import org.locationtech.jts.io.WKBWriter;
import org.locationtech.jts.io.WKTReader;
import org.locationtech.jts.io.WKTWriter;
import org.locationtech.jts.operation.distance.IndexedFacetDistance;

/**
 * A geometry in a reference system.
 *
 * @param srid {@link #UNSTATED} where the store has only longitudes and latitudes
 */
public record SpatialValue(Geometry geometry, int srid) {
  private static final int UNSTATED = -1;
  private static final int WGS84 = 4326;

  /** An edge is measured at so many points, as its middle may stray while its ends do not. */
  private static final int POINTS_AN_EDGE = 16;

  private static final Pattern TEXT =
      Pattern.compile("(?s)(?:SRID=(\\d{1,9});)?(\\\\x)?(?:(\\p{XDigit}++)|(.*))");

  /** The writer would stop at 16 digits after the point. */
  private static final PrecisionModel EVERY_DIGIT = new PrecisionModel(1e307);

  private static final Envelope DEGREES = new Envelope(-360, 360, -90, 90);

  /** Empty for what cannot be read as a shape, such as a curve. */
  public static Optional<SpatialValue> read(String text) {
    Matcher parts = TEXT.matcher(text.startsWith("(") ? "POINT " + text.replace(',', ' ') : text);
    try {
      if (!parts.matches()) {
        return Optional.empty();
      }
      boolean hex = parts.group(3) != null;
      Geometry geometry =
          hex
              ? new WKBReader().read(HexFormat.of().parseHex(parts.group(3)))
              : new WKTReader().read(parts.group(4));
      int own = hex && parts.group(2) == null ? geometry.getSRID() : UNSTATED;
      return Optional.of(
          new SpatialValue(
              geometry, parts.group(1) == null ? own : Integer.parseInt(parts.group(1))));
    } catch (ParseException | IllegalArgumentException notAShape) {
      return Optional.empty();
    }
  }

  public int sridOrWgs84() {
    return srid == UNSTATED ? WGS84 : srid;
  }

  /** In hex, without heights and measures. */
  public String wkb() {
    return WKBWriter.toHex(new WKBWriter(2, ByteOrderValues.LITTLE_ENDIAN).write(geometry));
  }

  /** Every digit of every coordinate, with heights and measures where it has them. */
  public String wkt() {
    return wkt(geometry);
  }

  private static String wkt(Geometry of) {
    WKTWriter writer = new WKTWriter(4);
    writer.setPrecisionModel(EVERY_DIGIT);
    return writer.write(of);
  }

  /** As {@code (x,y)}, if it is a point. */
  Optional<String> asBarePoint() {
    return Optional.of(geometry)
        .filter(
            shape ->
                shape.getGeometryType().equals(Geometry.TYPENAME_POINT)
                    && !shape.isEmpty()
                    && !hasHeightsOrMeasures())
        .map(Geometry::getCoordinate)
        .map(point -> "(" + point.x + "," + point.y + ")");
  }

  /** As people write it. */
  String shown() {
    return (srid > 0 ? "SRID=" + srid + ";" : "") + wkt();
  }

  /** The same wherever a ring starts, whichever way a line runs, and in any order of the parts. */
  String canonical() {
    return new SpatialValue(normal(), sridOrWgs84()).shown();
  }

  private Geometry normal() {
    Geometry only = geometry;
    while (only instanceof GeometryCollection && only.getNumGeometries() == 1) {
      only = only.getGeometryN(0);
    }
    return only.norm();
  }

  /** On the globe a straight line is not the shortest, so a point on it is not always needless. */
  boolean isSameAs(SpatialValue other) {
    return sharesSystemWith(other)
        && (wkt(normal()).equals(wkt(other.normal()))
            || (Stream.of(this, other)
                    .allMatch(
                        shape ->
                            shape.srid != UNSTATED && shape.srid != WGS84 && shape.isFlatAndValid())
                && geometry.equalsTopo(other.geometry)));
  }

  private boolean sharesSystemWith(SpatialValue other) {
    return sridOrWgs84() == other.sridOrWgs84() || srid + other.srid == UNSTATED;
  }

  private boolean isFlatAndValid() {
    return isFlat()
        && !geometry.getGeometryType().equals(Geometry.TYPENAME_GEOMETRYCOLLECTION)
        && geometry.isValid();
  }

  private boolean isFlat() {
    return Stream.of(geometry.getCoordinates()).allMatch(Coordinate::isValid)
        && !hasHeightsOrMeasures();
  }

  public boolean hasHeightsOrMeasures() {
    return Stream.of(geometry.getCoordinates())
        .anyMatch(point -> !Double.isNaN(point.getZ()) || !Double.isNaN(point.getM()));
  }

  /**
   * The furthest that a point of either outline lies from the other outline. Coordinates that could
   * be degrees are taken to be, and others to be metres.
   */
  OptionalDouble metresFrom(SpatialValue other) {
    if (!sharesSystemWith(other)
        || geometry.getDimension() != other.geometry.getDimension()
        || PolygonExtracter.getPolygons(geometry).size()
            != PolygonExtracter.getPolygons(other.geometry).size()
        || Stream.of(this, other).anyMatch(shape -> shape.geometry.isEmpty() || !shape.isFlat())) {
      return OptionalDouble.empty();
    }
    Geometry own = normal();
    Geometry theirs = other.normal();
    if (DEGREES.covers(own.getEnvelopeInternal()) && DEGREES.covers(theirs.getEnvelopeInternal())) {
      Coordinate centre = own.getCoordinate().copy();
      toMetresAround(centre, own);
      toMetresAround(centre, theirs);
    }
    double metres = Math.max(furthest(own, theirs), furthest(theirs, own));
    return Double.isFinite(metres) ? OptionalDouble.of(metres) : OptionalDouble.empty();
  }

  /** The azimuthal equidistant projection, which shortens no distance. */
  private static void toMetresAround(Coordinate centre, Geometry degrees) {
    degrees.apply(
        new CoordinateSequenceFilter() {
          @Override
          public void filter(CoordinateSequence points, int i) {
            GeodesicData path =
                Geodesic.WGS84.Inverse(centre.y, centre.x, points.getY(i), points.getX(i));
            points.setOrdinate(
                i, CoordinateSequence.X, path.s12 * Math.sin(Math.toRadians(path.azi1)));
            points.setOrdinate(
                i, CoordinateSequence.Y, path.s12 * Math.cos(Math.toRadians(path.azi1)));
          }

          @Override
          public boolean isDone() {
            return false;
          }

          @Override
          public boolean isGeometryChanged() {
            return true;
          }
        });
  }

  private static double furthest(Geometry from, Geometry to) {
    IndexedFacetDistance index = new IndexedFacetDistance(to);
    List<Coordinate> points = new ArrayList<>(List.of(from.getCoordinates()));
    for (Object line : LinearComponentExtracter.getLines(from)) {
      Coordinate[] corners = ((Geometry) line).getCoordinates();
      for (int i = 1; i < corners.length; i++) {
        for (int step = 1; step < POINTS_AN_EDGE; step++) {
          points.add(
              new LineSegment(corners[i - 1], corners[i])
                  .pointAlong((double) step / POINTS_AN_EDGE));
        }
      }
    }
    return points.stream()
        .mapToDouble(point -> index.distance(from.getFactory().createPoint(point)))
        .max()
        .orElse(0);
  }
}
