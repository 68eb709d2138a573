// Every concept, as predicted or answered, with a row for each question.
import { model } from "./api.js";
import { $, fill, h } from "./dom.js";
import { swatch } from "./swatch.js";
import { briefly, capital, fromId, hasConceptPerOption, isUnseen, lastStep, percent } from "./words.js";

const LEVELS = { unlikely: "off", open: "open", likely: "on" };
const rows = new Map();

export function buildConcepts(correct) {
  for (const question of model.questions) {
    const chips = hasConceptPerOption(question)
      ? question.options.map((option) =>
        h("span.chip", { title: option.text }, swatch(option), briefly(option), h("b")))
      : [h("span.chip", h("b"))];
    const source = h("span.source.small");
    const row = h("button.concept", { value: question.id, onclick: () => correct(question) },
      h("span.name", capital(fromId(question.id)), source), h("span.chips", chips));
    row.classList.toggle("single", !hasConceptPerOption(question));
    rows.set(question, { row, source, chips });
  }
  fill($("concept-list"), [...rows.values()].map(({ row }) => row));
}

// Only a person's word is certain. The model's guess is never 0% or 100%.
function showChip(chip, question, value, told, finding) {
  const share = Math.round(value * 100);
  const graded = `${told ? "" : "≈"}${value.toFixed(1)}`;
  const text = question.kind === "grade" ? graded : told ? (value < 0.5 ? "no" : "yes") : [finding, percent(value)].filter(Boolean).join(" · ");
  if (chip.lastChild.textContent !== text) {
    chip.lastChild.textContent = text;
    chip.dataset.level = LEVELS[finding] ?? (question.kind === "grade" || share >= 50 ? "on" : share >= 15 ? "maybe" : "off");
  }
}

export function showConcepts(state) {
  for (const [question, { row, source, chips }] of rows) {
    const step = lastStep(state, question);
    const corrected = step?.source === "set";
    const told = corrected ? "corrected" : "answered";
    const unseen = isUnseen(state, question);
    const text = step?.answer ? told : step && !corrected ? "could not tell" : unseen ? "not seen" : "";
    row.classList.toggle("unseen", unseen);
    if (source.textContent !== text) {
      source.textContent = text;
    }
    row.disabled = state.finished;
    chips.forEach((chip, i) =>
      showChip(chip, question, state.concepts[question.first_concept + i], Boolean(step?.answer), state.findings?.[question.id]));
  }
}
