package dev.lockstep.testing;

import static org.assertj.core.api.Assertions.assertThat;

import org.openqa.selenium.By;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium. */
public final class Browser {
  private Browser() {}

  /** Waits until the element with this id has all these texts. */
  public static void shows(ChromeDriver browser, String id, String... texts) {
    Waiting.untilAsserted(
        () -> assertThat(browser.findElement(By.id(id)).getText()).contains(texts));
  }

  public static ChromeDriver open() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Servers.onPath("chromium").toFile())
            .addArguments(
                "--headless=new",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--window-size=1200,1200");
    if (System.getProperty("user.name").equals("root")) {
      // It does not start as root otherwise.
      options.addArguments("--no-sandbox");
    }
    return new ChromeDriver(
        new ChromeDriverService.Builder()
            .usingDriverExecutable(Servers.onPath("chromedriver").toFile())
            .build(),
        options);
  }
}
