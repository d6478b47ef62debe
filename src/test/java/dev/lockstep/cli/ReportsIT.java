package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.report.SavedReport;
import dev.lockstep.testing.Browser;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Scratches;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathFactory;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.commonmark.ext.autolink.AutolinkExtension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

/** One summary of hostile names and values, in every layout. */
@Tag("postgres")
class ReportsIT {
  private static final String COLUMN = "<b>a|b</b> *c*";
  private static final List<String> TEXTS =
      List.of(
          "<script>document.title='ran'</script>",
          "\"><img src=x onerror=alert(1)>",
          "]]> &amp; <!-- {{x}}",
          "a | b `c` **d** [e](f) ~~g~~ $h$ \\",
          "@someone #12 www.example.com https://example.com a@example.com :smile:",
          "two  spaces");
  private static final String CONTROLS = "\u001b[2J\u0007\r\n\u009b\u202e\uffff";
  private static final String SPELT = "\\u001b[2J\\u0007\\u000d\\n\\u009b\\u202e\\uffff";

  @RegisterExtension final Scratches scratches = new Scratches();
  @TempDir Path folder;
  private Scratch source;
  private Scratch target;
  private Path saved;

  @BeforeEach
  void summarize() {
    source = scratches.on(Engine.POSTGRES);
    target = scratches.on(Engine.POSTGRES);
    List<String> texts = Stream.concat(TEXTS.stream(), Stream.of(CONTROLS)).toList();
    String columns = "id int PRIMARY KEY, \"" + COLUMN + "\" text, n int, own int";
    source.fill(
        "t",
        columns,
        IntStream.range(0, 96)
            .mapToObj(
                id ->
                    id
                        + ", "
                        + Engine.POSTGRES.literal(id < texts.size() ? texts.get(id) : "plain")
                        + ", 0, 0"));
    target.fill("t", columns, IntStream.range(0, 94).mapToObj(id -> id + ", 'plain', 0, 1"));
    saved = folder.resolve("saved.json");
    Ran.between(
            "breakdown",
            source,
            target,
            "--dimension",
            COLUMN,
            "--ignore",
            "own",
            "--max-display-rows",
            "9",
            "--output-json",
            saved)
        .exits(1);
  }

  private String as(String layout) {
    String text = Ran.lockstep("format", "--input-json", saved, "--format", layout).exits(1).out();
    assertThat(text).doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n]]");
    return text;
  }

  private static List<String> quoted() {
    return Stream.concat(TEXTS.stream(), Stream.of(SPELT))
        .map(text -> "'" + text.replace("'", "''") + "'")
        .toList();
  }

  @Test
  void theTerminalGetsNoControlCharacter() {
    assertThat(as("verbose")).contains(quoted()).contains("the column own", "id=94");
    assertThat(as("table")).doesNotContain("Sample rows");
  }

  @Test
  void theHeadlineStatesItsScopeAndItsTime() {
    Function<Ran, String> headline =
        ran -> StringUtils.substringBetween(ran.out(), "<header", "</header>");
    assertThat(
            headline.apply(
                Ran.between(
                        "summary",
                        source,
                        target,
                        "-c",
                        "n",
                        "-w",
                        "id between 1 and 9",
                        "--format",
                        "html")
                    .exits(0)))
        .contains("EQUAL, with a part left out", "rows that do not meet id between 1 and 9", "own")
        .containsPattern("Compared at \\d{4}-");
    Ran cut = Ran.between("summary", source, target, "--limit", "5", "--format", "html").exits(1);
    assertThat(headline.apply(cut))
        .contains("At least 5 rows differ", "Not everything was compared")
        .doesNotContain("%");
    assertThat(as("table").lines().findFirst().orElseThrow())
        .contains("Compared at " + SavedReport.read(saved).made());
  }

  @Test
  void markdownRendersDataAsText() {
    var extensions = List.of(TablesExtension.create(), AutolinkExtension.create());
    String html =
        HtmlRenderer.builder()
            .extensions(extensions)
            .build()
            .render(Parser.builder().extensions(extensions).build().parse(as("markdown")))
            .replace("<!-- -->", "");
    assertThat(Pattern.compile("<(\\w+)").matcher(html).results().map(tag -> tag.group(1)))
        .isSubsetOf("h2", "h3", "h4", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td");
    assertThat(
            Pattern.compile("<td[^>]*>(.*)</td>")
                .matcher(html)
                .results()
                .map(cell -> StringEscapeUtils.unescapeHtml4(cell.group(1)).replace('\u00a0', ' ')))
        .containsAll(quoted())
        .contains(COLUMN);
  }

  @Test
  void junitFailsWhatDiffersAndErrsOnWhatWasNotCompared() throws Exception {
    XPath path = XPathFactory.newInstance().newXPath();
    Document xml = parse(as("junit"));
    assertThat(
            path.evaluate(
                "concat(/*/@tests, ' ', /*/@failures, ' ', /*/@errors, ' ', count(//testcase))",
                xml))
        .isEqualTo("4 2 0 4");
    assertThat(path.evaluate("//testcase[failure][2]/@name", xml)).isEqualTo("column " + COLUMN);
    assertThat(path.evaluate("//system-out", xml)).contains(quoted());
    assertThat(
            path.evaluate(
                "count(//error)",
                parse(
                    Ran.lockstep(
                            "diff", source.url(), "nothing", target.url(), "t", "--format", "junit")
                        .exits(2)
                        .out())))
        .isEqualTo("1");
    assertThat(
            path.evaluate(
                "count(//error | //failure)",
                parse(
                    Ran.between(
                            "diff", source, target, "-c", "n", "-w", "id < 9", "--format", "junit")
                        .exits(0)
                        .out())))
        .isEqualTo("0");
  }

  private static Document parse(String xml) throws Exception {
    return DocumentBuilderFactory.newDefaultInstance()
        .newDocumentBuilder()
        .parse(new InputSource(new StringReader(xml)));
  }

  @Test
  @Tag("browser")
  void thePageShowsItAllInABrowser() throws IOException {
    Path page = Files.writeString(folder.resolve("page.html"), as("html"));
    ChromeDriver browser = Browser.open();
    try {
      browser.get(page.toUri().toString());
      assertThat(browser.getTitle()).isEqualTo("Lockstep: different");
      assertThat(browser.findElements(By.cssSelector("script, img, b, a, link, [src], [href]")))
          .isEmpty();
      assertThat(browser.findElement(By.tagName("header")).getText())
          .contains("DIFFERENT", "9 of 96 rows differ");
      assertThat(browser.findElement(By.tagName("body")).getText())
          .contains("What was compared", "What was not compared", "the column own");
      List<WebElement> cells = browser.findElements(By.cssSelector(".cards .marked td"));
      assertThat(cells.stream().map(WebElement::getText)).containsAll(quoted());
      assertThat(cells.get(1).getRect().getY())
          .as("side by side")
          .isEqualTo(cells.get(2).getRect().getY());
      List<WebElement> changed = browser.findElements(By.cssSelector(".steps rect.changed"));
      WebElement missing = browser.findElement(By.cssSelector(".steps rect.missing"));
      assertThat(changed).hasSize(4);
      assertThat(changed.get(0).getRect().getHeight())
          .isGreaterThan(100)
          .isCloseTo(2 * changed.get(3).getRect().getHeight(), within(2));
      assertThat(missing.getRect().getX()).isGreaterThan(changed.get(3).getRect().getX() + 800);
      List<WebElement> bars = browser.findElements(By.cssSelector(".buckets rect"));
      assertThat(bars).hasSize(8);
      assertThat(bars.get(0).getRect().getWidth())
          .isGreaterThan(100)
          .isCloseTo(2 * bars.get(1).getRect().getWidth(), within(2));
      browser.manage().window().setSize(new Dimension(500, 900));
      assertThat(
              browser.executeScript(
                  "return document.documentElement.scrollWidth <= window.innerWidth"))
          .isEqualTo(true);
    } finally {
      browser.quit();
    }
  }

  @Test
  void aSavedSummaryMayBeSavedAnewButNotDamaged() throws IOException {
    String text = Files.readString(saved);
    String shown = as("verbose");
    for (byte[] same :
        List.of(
            ("\ufeff" + text.replace("\n", "\r\n")).getBytes(UTF_8),
            text.getBytes(StandardCharsets.UTF_16),
            Launch.json(text).toString().getBytes(UTF_8))) {
      Files.write(saved, same);
      assertThat(as("verbose")).isEqualTo(shown);
    }
    Map<String, String> damaged =
        Map.of(
            text.substring(0, text.length() / 2),
            "is damaged",
            text + "x",
            "is damaged",
            text.replaceFirst("\"different\"", "\"equal\""),
            "checksum",
            text.replaceFirst("\"v\" : 1", "\"v\" : 2"),
            "version 2",
            "",
            "not a saved summary",
            "[]",
            "not a saved summary");
    for (Map.Entry<String, String> each : damaged.entrySet()) {
      Files.writeString(saved, each.getKey());
      Stream.of("format", "verify-query")
          .forEach(
              command -> Ran.lockstep(command, saved).isRefused(saved.toString(), each.getValue()));
    }
    Files.writeString(saved, "precious");
    Ran.between("summary", source, target, "--output-json", saved)
        .isRefused("will not be replaced");
    assertThat(saved).hasContent("precious");
    Ran.lockstep("format", folder.resolve("nothing.json")).isRefused("does not exist");
  }

  @Test
  void withoutValuesAReportHoldsNone() throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("shop.yaml"),
            "{name: shop, source: '%s', target: '%s', tables: [t], values: false}"
                .formatted(source.url(), target.url()));
    Ran summary = Ran.lockstep("summary", config, "--format", "jsonl").exits(1);
    assertThat(summary.out()).contains("id=0").doesNotContain("plain", "script");
    assertThat(Launch.json(summary.out().lines().toList().get(1)).path("missing").asInt())
        .isEqualTo(2);
    Ran.lockstep("breakdown", config, "--dimension", "n").isRefused("values: false");
    Ran.lockstep("repair", config).isRefused("values: false");
  }

  @Test
  void withoutValuesAServersErrorQuotesNone() throws IOException {
    source.fill("u", "id int PRIMARY KEY, v text", Stream.of("1, 'private'"));
    target.fill("u", "id int PRIMARY KEY, v int", Stream.of("1, 1"));
    String text =
        "{name: shop, source: '%s', target: '%s', tables: [{source: u, expect: {v: 'v::int'}}],"
            + " values: %s}";
    Path config = folder.resolve("shop.yaml");
    Files.writeString(config, text.formatted(source.url(), target.url(), false));
    for (String command : List.of("diff", "summary", "count")) {
      Ran ran = Ran.lockstep(command, config, "--format", "jsonl", "--debug").exits(2);
      assertThat(ran.out() + ran.err())
          .contains("invalid input syntax", "withheld")
          .doesNotContain("private");
    }
    Files.writeString(config, text.formatted(source.url(), target.url(), true));
    Ran.lockstep("diff", config).isRefused("private");
  }
}
