// One case on one page, from the case on screen or from its record.
import { model } from "./api.js";
import { $, fill, h } from "./dom.js";
import { modelViewOf } from "./viewer.js";
import {
  answerText, capital, conceptText, conceptValue, excludedText, fromId, hasConceptPerOption, isTold,
  number, outcome, percent, PROVISIONAL, questionOf, shortlistText, thresholdText, UNFAMILIAR, when,
} from "./words.js";

// What stands behind a result. A record has it only under the model and policy that made it.
export const findings = (record) => [
  record.provisional && h("p.warning", h("b", "Provisional. "), PROVISIONAL),
  record.unfamiliar && h("p.warning", h("b", "Unfamiliar. "), UNFAMILIAR),
  record.excluded && h("p.warning", h("b", "Not on the list. "), excludedText(record)),
  record.reasons?.length > 0 && [
    h("h3", "What counts most"),
    h("ul.chips", record.reasons.slice(0, 4).map(({ concept }) => h("li.chip", conceptText(record, concept)))),
  ],
  record.shortlist?.length > 1 && !record.decision &&
    [h("h3", `${percent(model.coverage)} shortlist`), h("p", shortlistText(record))],
];

const table = (rows) => h("table", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell)))));

function answers(record) {
  const rows = record.steps.map((step) => {
    const question = questionOf(record, step);
    const note = step.source === "set" ? "corrected" : step.certainty;
    return [question?.text ?? step.question, h("b", answerText(step, question)), note ?? ""];
  });
  return [
    h("h3", `Answers, at a cost of ${number(record.spent)} of ${number(record.budget)}`),
    rows.length ? table(rows) : h("p", "None."),
  ];
}

// What the model guesses for each question that no one has answered. Of many options, the likely
// ones, or else the likeliest.
function guesses(record) {
  const lines = model.questions.filter((question) => !isTold(record, question)).map((question) => {
    const all = (hasConceptPerOption(question) ? question.options : [0]).map((_, i) => question.first_concept + i);
    const least = Math.min(0.5, Math.max(...all.map((index) => record.concepts[index])));
    const values = all.filter((index) => record.concepts[index] >= least).map((index) => conceptValue(record, index));
    return h("li", h("span.muted", `${capital(fromId(question.id))} `), h("i", values.join(", ")));
  });
  return lines.length > 0 && [h("h3", "Not answered: the model’s guesses"), h("ul.columns", lines)];
}

function provenance(record) {
  const { name, checksum } = record.model;
  const { image } = record;
  const view = [
    image?.region && `region ${image.region}`, image?.flip && "mirrored",
    image?.force && "used although the model is not for it",
  ];
  return h("p.small.muted.provenance", `Hunch ${record.version ?? "0.1"}, model ${name} (${checksum}). `,
    image && `Image ${[image.checksum, ...view.filter(Boolean)].join(", ")}.`);
}

export function showReport(record) {
  const { title, detail } = outcome(record);
  const notice = record.model.notice;
  const others = record.top?.slice(1, 4).map((p) => `${p.label} ${percent(p.probability)}`) ?? [];
  fill($("paper"),
    h("p.row.dateline", h("b", record.case ? `Case ${record.case}` : "Case"),
      h("span", record.by && `${record.by}, `, when(record.time), !record.finished && ", unfinished")),
    notice && h("p.warning", notice),
    record.id && h("div.pictures",
      h("img", { src: `/api/cases/${record.id}/picture`, alt: "The image" }),
      h("img", { src: modelViewOf(record), alt: "The model’s view" })),
    h("h2", title),
    h("p", detail, record.cuts && h("span.muted", ` · ${thresholdText(record)}`),
      others.length > 1 && h("span.muted", `. Then ${others.join(", ")}`)),
    findings(record), answers(record), record.concepts && guesses(record), provenance(record));
  $("paper").classList.toggle("dense", record.steps.length > 12);
  $("report").showModal();
}

$("print").onclick = () => print();
