// One case on one page, from the case on screen or from its record.
import { call, model } from "./api.js";
import { $, fill, h } from "./dom.js";
import { askName } from "./naming.js";
import { patientLine } from "./study.js";
import { modelViewOf } from "./viewer.js";
import { pictureOf } from "./views.js";
import {
  answerText, capital, conceptText, conceptValue, excludedText, fromId, hasConceptPerOption, isBlank, isByThreshold,
  isDescription, isSeen, isTold, isUnseen, likelyFindings, listed, number, openFindings, outcome, percent, PROVISIONAL, questionOf, rarityText, shortlistText, shownReasons,
  thresholdText, UNFAMILIAR, when,
} from "./words.js";

const table = (rows) => h("table", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell)))));

// What stands behind a result. A record has it only under the model and policy that made it.
// Beside the picture, a reason has the number of its ring there.
export const findings = (record, numbered) => !record.predicted && [
  record.suspected?.length > 0 && h("p.warning", h("b", "Critical, and not ruled out. "), listed(record.suspected)),
  record.provisional && h("p.warning", h("b", "Provisional. "), PROVISIONAL),
  record.unfamiliar && h("p.warning", h("b", "Unfamiliar. "), UNFAMILIAR),
  record.rarity && h("p.warning", h("b", "A rarity. "), rarityText(record)),
  record.excluded && record.excluded !== record.rarity && h("p.warning", h("b", "Not on the list. "), excludedText(record)),
  record.labels && [h("h3", "Labels"), table(Object.entries(record.labels)
    .map(([label, { probability, decision }]) => [label, h("b", decision ?? ""), percent(probability)]))],
  likelyFindings(record).length > 0 && [h("h3", "Likely, by the model"), h("p", listed(likelyFindings(record)))],
  openFindings(record).length > 0 && [h("h3", "Open: the model cannot say"), h("p", listed(openFindings(record)))],
  record.reasons?.length > 0 && !record.findings && [
    h("h3", "What counts most"),
    h("ul.chips", shownReasons(record).map(({ concept }, place) => h("li.chip",
      Boolean(numbered) && !model.maps && isSeen(record, concept.split("::")[0]) && h("b.number", place + 1),
      conceptText(record, concept)))),
  ],
  record.shortlist?.length > 1 && !record.decision && !isBlank(record) &&
    [h("h3", `${percent(model.coverage)} shortlist`), h("p", shortlistText(record))],
];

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
    return h("li", h("span.muted", `${capital(fromId(question.id))} `), h("i", isUnseen(record, question) ? "not seen" : values.join(", ")));
  });
  return lines.length > 0 && [h("h3", "Not answered: the model’s guesses"), h("ul.columns", lines)];
}

function provenance(record) {
  const { name, checksum } = record.model;
  const { image } = record;
  const view = [
    (record.region ?? image?.region) && `region ${record.region ?? image.region}`, image?.flip && "mirrored",
    image?.force && "used although the model is not for it",
  ];
  return h("p.small.muted.provenance", `Hunch ${record.version ?? "0.1"}, model ${name} (${checksum}). `,
    image && `Image ${[image.checksum, ...view.filter(Boolean)].join(", ")}.`,
    record.more_images && ` Also ${record.more_images.map((more) => more?.checksum ?? "an unnamed image").join(", ")}.`);
}

function pictures(record) {
  const marked = (_, place) => (place === 0 || record.further[place - 1]) &&
    h("img.marked", { src: `/api/cases/${record.id}/marked?name=${place}&revision=${record.revision}`, alt: "The film, with its findings outlined" });
  return h("div.pictures", model.maps ? (record.views ?? [record]).map(marked) : [
    h("img", { src: pictureOf(record), alt: "The image" }),
    record.further.map((further) => further && h("img", { src: pictureOf(record, further), alt: "A further image" })),
    !record.views && h("img", { src: modelViewOf(record), alt: "The model’s view" }),
  ]);
}

// `corrected` is called once a saved record has been given another name.
export function showReport(record, corrected) {
  const { title, detail } = outcome(record);
  const notice = record.model.notice;
  const others = record.top?.slice(1, record.predicted || record.labels ? 0 : 4).map((p) => `${p.label} ${percent(p.probability)}`) ?? [];
  fill($("paper"),
    h("p.row.dateline", h("b", record.case ? `Case ${record.case}` : "Case"),
      h("span", record.by && `${record.by}, `, when(record.time), !record.finished && ", unfinished")),
    record.study && h("p.patient", patientLine(record.study)),
    notice && h("p.warning", notice),
    record.id && record.image && pictures(record),
    h("h2", title),
    h("p", detail, record.cuts && isByThreshold(record) && h("span.muted", ` · ${thresholdText(record)}`),
      others.length > 1 && h("span.muted", `. Then ${others.join(", ")}`)),
    findings(record), answers(record), record.concepts && !isDescription(record) && guesses(record), provenance(record));
  $("paper").classList.toggle("dense", record.steps.length > (record.findings ? 4 : 12));
  $("correct-record").hidden = !corrected || !model.describes || record.model.name !== model.name;
  $("correct-record").onclick = () => askName(record, async (actually) => {
    await call("POST", `records/${record.line}`, JSON.stringify({ actually }));
    $("report").close();
    await corrected();
  });
  $("report").showModal();
}

$("print").onclick = () => print();
