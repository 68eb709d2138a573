"""Debian's Chromium, headless, for the benchmark and the tests of hunch-ui."""

from selenium import webdriver


def chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in (
        "--headless",
        "--no-sandbox",  # Chromium refuses to run as root without it.
        "--disable-dev-shm-usage",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # Nothing leaves the machine.
    ):
        options.add_argument(flag)
    # With the driver named, Selenium does not try to download one.
    return webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver"))


def set_screen(browser: webdriver.Chrome, width: int, height: int, scale: int = 1) -> None:
    screen = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
