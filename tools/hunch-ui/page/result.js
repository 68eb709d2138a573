// The end of a case, and the warning that can come before its start.
import { questions } from "./api.js";
import { $, h } from "./dom.js";
import { findings, showReport } from "./report.js";
import { answerText, capital, count, fromId, outcome, thresholdText, when } from "./words.js";

const STOPS = {
  budget: "The budget buys no more questions.",
  confident: "The model is sure enough to stop.",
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

function saving(state, change) {
  const input = h("input", {
    id: "case-id", placeholder: "Case ID (optional)", "aria-label": "Case ID, optional",
    autocomplete: "off", value: state.case,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    change({ action: "save", case: input.value.trim() });
  };
  return h("form.row.actions", { onsubmit }, input,
    h("button.primary", { id: "save", "data-key": "Enter" }, "Save case"));
}

const saved = (state, close) =>
  h("div.row.actions",
    h("button", { id: "show-report", "data-key": "r", onclick: () => showReport(state) }, "Report"),
    h("button.primary", { id: "next-case", "data-key": "Enter", onclick: close }, "Next case"));

export function result(state, change, close) {
  const { title, detail } = outcome(state);
  const status = state.finished
    ? h("p.saved", "Saved ", state.case && ["as ", h("b", state.case), " "], `on ${when(state.time)}`)
    : h("p.hint.small.muted", STOPS[state.stop] ?? "You finished early.");
  return [
    h("div.scroll.result",
      h("h2", { id: "title", tabindex: -1 }, title),
      h("p.detail", detail, state.decision && h("span.muted", ` · ${thresholdText(state)}`)),
      findings(state), state.steps.length > 0 && given(state)),
    status,
    state.finished ? saved(state, close) : saving(state, change),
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
    h("button.quiet", { id: "afresh", onclick }, "Start afresh"));
}

export const mismatch = (state, change, close) => [
  h("div.scroll.result",
    h("h2", { id: "title", tabindex: -1 }, "Not this model’s kind of image"),
    h("p.warning", state.mismatch)),
  h("div.row.actions",
    h("button", { id: "force", onclick: () => change({ action: "view", force: true }) }, "Use it anyway"),
    h("button.primary", { "data-key": "Enter", onclick: close }, "Close")),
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
