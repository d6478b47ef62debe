package dev.lockstep.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.model.spec.ComparisonRules;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.model.spec.Tolerance;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The texts are those of format 1, and must never change. */
class StoredTextTest {
  @Test
  void tables() {
    Scope scope =
        Scope.keyedBy(List.of("id"))
            .filtered(new Filter("a > 1", new Filter.Window("at", 1L, null)), Filter.NONE)
            .deletedBy("gone")
            .allowing(
                ComparisonRules.of(Tolerance.parse("0.1,v:2"), Tolerance.NONE, List.of("tags")));
    assertThat(
            StoredText.ofTables(
                List.of(new TableSpec("t", null, Scope.WHOLE), new TableSpec("a", "b", scope))))
        .isEqualTo(
            "[TableSpec[source=t, target=null, scope=Scope[key=[], ignore=[], columns=[],"
                + " renames={}, exactNames=false, sourceFilter=Filter[where=null, window=null],"
                + " targetFilter=Filter[where=null, window=null]]], TableSpec[source=a, target=b,"
                + " scope=Scope[key=[id], ignore=[], columns=[], renames={}, exactNames=false,"
                + " sourceFilter=Filter[where=a > 1, window=Window[column=at, from=1, before=null],"
                + " softDelete=gone], targetFilter=Filter[where=null, window=null,"
                + " softDelete=gone], leeway=Leeway[absolute=Tolerance[floats=0.1, named={v=2}],"
                + " relative=Tolerance[floats=null, named={}], unordered=[tags], custom={},"
                + " sketches={}]]]]");
  }

  @Test
  void columns() {
    Type part = Type.scalar("int", "int4", Kind.INTEGER, 0, 31);
    Type whole =
        new Type("pair", "record", Kind.COMPOSITE, true, 1, 2, List.of(new Type.Member("x", part)));
    assertThat(StoredText.ofColumns(List.of(new Column("v", whole, true, "number", null, "1"))))
        .isEqualTo(
            "[Column[name=v, type=Type[declared=pair, stored=record, kind=COMPOSITE, array=true,"
                + " precision=1, size=2, members=[Member[name=x, type=Type[declared=int,"
                + " stored=int4, kind=INTEGER, array=false, precision=0, size=31, members=[]]]]],"
                + " nullable=true, order=number, collation=null, generatedAs=1, readAs=null,"
                + " emptyIsNull=false]]");
  }
}
