"""Time hunch-ui from a click on an answer to the frame that shows its effect, in Chromium.

    bench/run ui [--model MODEL] [--policy FILE]

The exit status is 1 if the 95th percentile is over 50 ms.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from bench.browser import chromium, set_screen
from bench.harness import HUNCH_UI, ROOT, add_rounds, conclude, print_table
from bench.server import Server

TARGET_MS = 50
SCREENS = [(800, 480), (1920, 1080)]

# Answers each question of the case with its first option, then undoes them all. A message posted
# from an animation frame arrives once that frame has been laid out and painted.
PLAY = """
const painted = () => new Promise((resolve) => requestAnimationFrame(() => {
  const channel = new MessageChannel();
  channel.port1.onmessage = resolve;
  channel.port2.postMessage(0);
}));
async function timed(button) {
  const changed = new Promise((resolve) => new MutationObserver((_, observer) => {
    observer.disconnect();
    resolve();
  }).observe(document.getElementById("sheet"), { childList: true }));
  const start = performance.now();
  button.click();
  await changed;
  const updated = performance.now() - start;
  await painted();
  return [updated, performance.now() - start];
}
const times = [];
for (let tile; (tile = document.querySelector(".tile")); ) {
  const submit = document.querySelector("#submit, #probably");
  if (submit) {
    tile.click();
  }
  // The quickest person: the labels have stopped moving.
  await new Promise((resolve) => setTimeout(resolve, 400 + 20 * Math.random()));
  times.push(await timed(submit ?? tile));
}
for (const _ of times) {
  await timed(document.getElementById("undo"));
}
return times;
"""


def measure(link: str, image: Path, rounds: int) -> dict[str, list[list[float]]]:
    """Gives each screen's answers, as milliseconds until the page has changed and is painted."""
    times = {}
    with chromium() as browser:
        for width, height in SCREENS:
            set_screen(browser, width, height)
            browser.get(link)
            wait = WebDriverWait(browser, 30)
            wait.until(lambda b: b.find_element(By.ID, "welcome").is_displayed())
            browser.find_element(By.ID, "file").send_keys(str(image.resolve()))
            wait.until(lambda b: b.find_elements(By.CLASS_NAME, "tile"))
            cases = [browser.execute_script(PLAY) for _ in range(rounds)]
            times[f"{width} x {height}"] = [answer for case in cases for answer in case]
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", type=Path, default=ROOT / "models/birds/birds.hunch")
    parser.add_argument("--policy", type=Path, metavar="FILE")
    parser.add_argument("--image", type=Path, default=ROOT / "examples/crow.jpg")
    add_rounds(parser, 10)
    args = parser.parse_args()

    flags = ["--policy", args.policy.resolve()] if args.policy else []
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(HUNCH_UI, Path(folder), args.model.resolve(), *flags) as server,
    ):
        times = measure(server.link, args.image, args.rounds)

    rows, misses = [], []
    for screen, answers in times.items():
        changed, painted = zip(*answers, strict=True)
        slow = statistics.quantiles(painted, n=20, method="inclusive")[-1]
        figures = (statistics.median(changed), statistics.median(painted), slow)
        rows.append([screen, len(answers), *(f"{ms:.1f}" for ms in figures)])
        if slow > TARGET_MS:
            misses.append(f"{slow:.1f} ms at {screen} is over {TARGET_MS} ms")
    print_table(["Screen", "Answers", "Changed, median ms", "Painted, median ms", "95th"], rows)
    return conclude(misses)


if __name__ == "__main__":
    sys.exit(main())
