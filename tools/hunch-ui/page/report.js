// One case on one page, from the case on screen or from its record.
import { model } from "./api.js";
import { $, fill, h } from "./dom.js";
import { modelViewOf } from "./viewer.js";
import {
  answerText, capital, conceptText, conceptValue, fromId, hasConceptPerOption, number, outcome,
  percent, PROVISIONAL, questionOf, shortlistText, UNFAMILIAR, when,
} from "./words.js";

// What stands behind a result. A record has it only under the model and policy that made it.
export const findings = (record) => [
  record.provisional && h("p.warning", h("b", "Provisional. "), PROVISIONAL),
  record.unfamiliar && h("p.warning", h("b", "Unfamiliar. "), UNFAMILIAR),
  record.reasons?.length > 0 && [
    h("h3", "What counts most"),
    h("ul.chips", record.reasons.map((index) => h("li.chip", conceptText(record, index)))),
  ],
  record.shortlist > 1 && !record.decision &&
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

// Of a question with many options, only those that hold.
function concepts(record) {
  const lines = model.questions.map((question) => {
    const indices = hasConceptPerOption(question)
      ? question.options.map((_, i) => question.first_concept + i).filter((c) => record.concepts[c] >= 0.5)
      : [question.first_concept];
    const values = indices.map((index) => conceptValue(record, index)).join(", ");
    return h("li", h("span.muted", `${capital(fromId(question.id))} `), values || "none");
  });
  return [h("h3", "Concepts"), h("ul.columns", lines)];
}

function provenance(record) {
  const { name, checksum } = record.model ?? model;
  const { image } = record;
  const view = [
    image?.region && `region ${image.region}`, image?.flip && "mirrored",
    image?.force && "used although the model is not for it",
  ];
  return h("p.small.muted.provenance", `Hunch, model ${name} (${checksum}). `,
    image && `Image ${[image.checksum, ...view.filter(Boolean)].join(", ")}.`);
}

export function showReport(record) {
  const { title, detail } = outcome(record);
  const notice = (record.model ?? model).notice;
  const others = record.top?.slice(1, 4).map((p) => `${p.label} ${percent(p.probability)}`) ?? [];
  fill($("paper"),
    h("p.row.dateline", h("b", record.case ? `Case ${record.case}` : "Case"),
      h("span", when(record.time), !record.finished && ", unfinished")),
    notice && h("p.warning", notice),
    record.id && h("div.pictures",
      h("img", { src: `/api/cases/${record.id}/picture`, alt: "The image" }),
      h("img", { src: modelViewOf(record), alt: "The model’s view" })),
    h("h2", title),
    h("p", detail, others.length > 1 && h("span.muted", `. Then ${others.join(", ")}`)),
    findings(record), answers(record), record.concepts && concepts(record), provenance(record));
  $("paper").classList.toggle("dense", record.steps.length > 12);
  $("report").showModal();
}

$("print").onclick = () => print();
