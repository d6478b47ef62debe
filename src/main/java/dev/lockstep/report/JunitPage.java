package dev.lockstep.report;

import static dev.lockstep.report.TextRecords.format;
import static dev.lockstep.report.TextRecords.printable;

import dev.lockstep.model.result.ColumnFigures;
import dev.lockstep.model.result.DiffReport;
import dev.lockstep.model.result.TableReport;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** A report for CI: a suite for each table, with a test for its rows and one for each column. */
final class JunitPage {
  private enum Result {
    PASS,
    FAILURE,
    ERROR
  }

  private record Case(String name, Result result, String message) {}

  private record Suite(String name, List<Case> cases, String output) {}

  private final XMLStreamWriter xml;

  private JunitPage(XMLStreamWriter xml) {
    this.xml = xml;
  }

  static String write(DiffReport report, ReportOptions view) {
    List<Suite> suites = new ArrayList<>();
    report
        .tables()
        .forEach(
            table ->
                suites.add(
                    new Suite(
                        table.table(),
                        cases(table, view),
                        TextPage.write(new ReportOutliner(view, true).outline(table)))));
    report
        .oneSided()
        .forEach(
            table ->
                suites.add(
                    new Suite(
                        table,
                        List.of(new Case("table", Result.FAILURE, "it is on one side only")),
                        "")));
    if (!report.notCompared().isEmpty()) {
      suites.add(
          new Suite(
              "not compared",
              report.notCompared().stream()
                  .map(what -> new Case(what, Result.ERROR, what))
                  .toList(),
              ""));
    }
    StringWriter text = new StringWriter();
    try {
      new JunitPage(XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text))
          .document(suites);
    } catch (XMLStreamException impossible) {
      throw new IllegalStateException(impossible);
    }
    return text + "\n";
  }

  private static List<Case> cases(TableReport table, ReportOptions view) {
    TableReport.Rows rows = table.rows();
    List<Case> cases = new ArrayList<>();
    cases.add(
        new Case(
            "rows",
            rows.differing() > 0 ? Result.FAILURE : table.complete() ? Result.PASS : Result.ERROR,
            format(
                "%,d missing, %,d extra, %,d changed%s",
                rows.missing(),
                rows.extra(),
                rows.changed(),
                table.complete() ? "" : ", before the comparison was cut short")));
    table
        .lacking()
        .forEach(
            column ->
                cases.add(new Case("column " + column, Result.FAILURE, "the target lacks it")));
    for (ColumnFigures column : view.columns(table)) {
      String name = "column " + column.name();
      cases.add(
          switch (column.status()) {
            case KEY, EQUAL, WITHIN_TOLERANCE -> new Case(name, Result.PASS, "");
            case UNKNOWN -> new Case(name, Result.ERROR, "the comparison was cut short");
            case DIFFERENT ->
                new Case(
                    name,
                    Result.FAILURE,
                    format(
                        "it differs in %,d of %s",
                        column.beyond(), TextRecords.count(rows.pairs(), "row")));
          });
    }
    return cases;
  }

  private void document(List<Suite> suites) throws XMLStreamException {
    xml.writeStartDocument("UTF-8", "1.0");
    begin("testsuites", "lockstep");
    count(suites.stream().flatMap(suite -> suite.cases().stream()).toList());
    for (Suite suite : suites) {
      begin("testsuite", suite.name());
      count(suite.cases());
      for (Case each : suite.cases()) {
        begin("testcase", each.name());
        xml.writeAttribute("classname", printable(suite.name()));
        if (each.result() != Result.PASS) {
          xml.writeEmptyElement(EnumSpelling.of(each.result()));
          xml.writeAttribute("message", printable(each.message()));
        }
        xml.writeEndElement();
      }
      xml.writeStartElement("system-out");
      xml.writeCharacters(suite.output());
      xml.writeEndElement();
      xml.writeEndElement();
    }
    xml.writeEndDocument();
    xml.close();
  }

  private void begin(String element, String name) throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    xml.writeAttribute("name", printable(name));
  }

  private void count(List<Case> cases) throws XMLStreamException {
    xml.writeAttribute("tests", Integer.toString(cases.size()));
    xml.writeAttribute(
        "failures",
        Long.toString(cases.stream().filter(each -> each.result() == Result.FAILURE).count()));
    xml.writeAttribute(
        "errors",
        Long.toString(cases.stream().filter(each -> each.result() == Result.ERROR).count()));
  }
}
