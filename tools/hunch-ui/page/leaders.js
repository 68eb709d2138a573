// The leading labels. A label keeps its row from one answer to the next, so it slides into place.
import { $, fill, h } from "./dom.js";
import { isBlank, isByThreshold, outcome, percent, positiveShare, thresholdText } from "./words.js";

const SHOWN = 5; // A small screen cuts the list short.

function showRanking({ top, labels }) {
  const panel = $("leaders");
  const list = panel.querySelector("ol") ?? fill(panel, h("ol")).firstChild;
  const rows = new Map([...list.children].map((row) => [row.firstChild.textContent, row]));
  top.slice(0, SHOWN).forEach(({ label, probability }, place) => {
    const row = rows.get(label) ?? list.appendChild(h("li", h("span", label), h("b")));
    rows.delete(label);
    row.lastChild.textContent = [labels?.[label].decision, percent(probability)].filter(Boolean).join(" · ");
    row.value = place + 1;
    row.style.setProperty("--place", place);
    row.style.setProperty("--share", probability);
  });
  rows.forEach((row) => row.remove());
  list.style.setProperty("--count", Math.min(top.length, SHOWN));
}

// The second label's probability, on a scale that marks where the decision changes.
function gauge(state) {
  const [low, high] = state.cuts ?? [0, 1];
  return h("div.gauge", { "--share": positiveShare(state), "--low": low, "--high": high });
}

export function showLeaders(state) {
  if (isBlank(state)) {
    return fill($("leaders"), h("p.verdict.muted", "The likeliest names will appear as you answer."));
  }
  if (state.top.length > 0 && (!state.decision || state.labels)) {
    return showRanking(state);
  }
  const { title, detail } = outcome(state);
  fill($("leaders"), h("div.verdict",
    h("p.row", h("b", title), h("span", detail)),
    isByThreshold(state) && [gauge(state), h("p.small.muted", thresholdText(state))]));
}
