// The end of a case, and the warning that can come before its start.
import { model, questions } from "./api.js";
import { $, h } from "./dom.js";
import { findings, showReport } from "./report.js";
import { answerText, capital, count, fromId, isByThreshold, outcome, thresholdText, visitText, when } from "./words.js";

const STOPS = {
  budget: "The budget buys no more questions.",
  confident: "The model is sure enough to stop.",
  critical: "A critical finding ends the questions.",
  no_questions: "There is nothing more to ask.",
  not_worth_it: "No other question is worth its cost.",
};

const given = (state) => [
  h("h3", state.given > 0 ? "Answers" : "Your answers"),
  h("ul.given", state.steps.map((step, place) => h("li",
    h("span.muted", capital(fromId(step.question)), step.source === "set" && ", corrected",
      place < state.given && ", handed over"),
    h("b", answerText(step, questions.get(step.question)))))),
];

const renaming = (rename) =>
  model.describes && h("button", { id: "actually", type: "button", "data-key": "n", onclick: rename }, "It is actually…");

function saving(state, change, rename, handOver) {
  const input = h("input", {
    id: "case-id", placeholder: "Case ID (optional)", "aria-label": "Case ID, optional",
    autocomplete: "off", value: state.case, hidden: Boolean(state.visit),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    change({ action: "save", case: input.value.trim(), actually: state.visit && state.label });
  };
  return h("form.row.actions", { onsubmit }, input, renaming(rename),
    !model.finds && state.image && h("button", { id: "hand-over", type: "button", onclick: () => handOver(input.value.trim()) }, "Hand over"),
    h("button.primary", { id: "save", "data-key": "Enter" }, state.visit ? "That’s right" : "Save case"));
}

const saved = (state, close, rename) =>
  h("div.row.actions", renaming(rename),
    h("button", { id: "show-report", "data-key": "r", onclick: () => showReport(state) }, "Report"),
    h("button.primary", { id: "next-case", "data-key": "Enter", onclick: close }, "Next case"));

export function result(state, change, close, rename, handOver) {
  const { title, detail } = outcome(state);
  const status = state.finished
    ? h("p.saved", "Saved ", state.case && ["as ", h("b", state.case), " "], `on ${when(state.time)}`,
      model.archives && (state.archived ? ", with DICOM results" : `, without DICOM results: ${state.unarchived}`))
    : h("p.hint.small.muted", state.visit ? visitText(state) : STOPS[state.stop] ?? "You finished early.");
  return [
    h("div.scroll.result",
      h("h2", { id: "title", tabindex: -1 }, title),
      h("p.detail", state.scientific_name && [h("i", state.scientific_name), " · "], detail, isByThreshold(state) && h("span.muted", ` · ${thresholdText(state)}`)),
      findings(state, true), state.steps.length > 0 && given(state)),
    status,
    state.finished ? saved(state, close, rename) : saving(state, change, rename, handOver),
  ];
}

// Says that the case carries on from an unfinished record, and offers not to.
export function handover(state, change) {
  const onclick = () => {
    if (confirm(`Start again, without the ${count(state.steps.length, "answer")} so far?`)) {
      change({ action: "view" });
    }
  };
  return state.given > 0 && !state.finished && h("p.row.handover.small",
    h("span", "Handed over ", state.case && ["as ", h("b", state.case), " "], `with ${count(state.given, "answer")}`),
    state.image && !(state.views?.length > 1) && h("button.quiet", { id: "afresh", onclick }, "Start afresh"));
}

export const mismatch = (state, change, close) => [
  h("div.scroll.result",
    h("h2", { id: "title", tabindex: -1 }, "Not this model’s kind of image"),
    h("p.warning", state.mismatch)),
  h("div.row.actions",
    h("button", { id: "force", onclick: () => change({ action: "view", force: true }) }, "Use it anyway"),
    h("button.primary", { "data-key": "Enter", onclick: close }, "Close")),
];

export const empty = (startBox, change, close) => [
  h("div.scroll.result",
    h("h2", { id: "title", tabindex: -1 }, `No ${model.finds} found`),
    h("p.muted", "If you can see one, draw a box around it. If you saw one that the camera missed, describe it.")),
  h("div.row.actions",
    h("button", { id: "draw-box", onclick: startBox }, "Draw a box"),
    h("button", { id: "describe-instead", onclick: () => change({ action: "describe" }) }, "Describe it"),
    h("button.primary", { id: "close-empty", onclick: close }, "Close")),
];

// What is left, with the part that the question on screen would take drawn paler.
export function showBudget({ spent, budget }, pending) {
  const meter = $("budget");
  const left = Number((budget - spent).toFixed(6));
  meter.firstChild.textContent = `Budget: ${left} of ${budget} left`;
  meter.setAttribute("aria-valuenow", left);
  meter.setAttribute("aria-valuemax", budget);
  meter.style.setProperty("--left", budget ? left / budget : 0);
  meter.style.setProperty("--after", budget ? (left - pending) / budget : 0);
}
