// Numbers, answers and results as people read them.
import { model, questions } from "./api.js";

// A label is never certain, even where its probability rounds to 0 or 1.
export function percent(probability) {
  const whole = Math.round(probability * 100);
  return whole < 1 ? "<1%" : whole > 99 ? ">99%" : `${whole}%`;
}

export const number = (value) => String(Number(value.toPrecision(4)));

export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const fromId = (id) => id.replaceAll("_", " ");

export const when = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

// An option's text explains it, at some length. Its id names it.
export const briefly = (option) => (option.text.length <= 14 ? option.text : fromId(option.id));

export const hasConceptPerOption = (question) => ["any", "one"].includes(question.kind);

// `question` is left out for the step of another model.
export function answerText(step, question) {
  const text = (id) => question?.options.find((option) => option.id === id)?.text ?? id;
  if (!step.answer) {
    return step.source === "set" ? "left to the model" : "cannot tell";
  }
  return step.answer.map(text).join("; ") || "none of these";
}

// The step that decides a question's concepts, if one does.
export const lastStep = (state, question) => state.steps.findLast((s) => s.question === question.id);

const questionAt = (index) => model.questions.findLast((q) => q.first_concept <= index);

// Whether a person has said what a question's concepts are. Otherwise they are the model's guess.
export const isTold = (state, question) => Boolean(lastStep(state, question)?.answer);

// Whether the model saw a question's part, and whether it looked and did not.
const SEEN = 0.5;
export const isSeen = (state, id) => state.visible?.[id] >= SEEN;
export const isUnseen = (state, question) =>
  (state.views ?? [state]).every((view) => view.visible?.[question.id] < SEEN) && !isTold(state, question);

export const isDescription = (record) => record.views?.length === 0;

// Until a description has an answer, its leading label means nothing.
export const isBlank = (record) =>
  isDescription(record) && (record.steps === 0 || record.steps.every?.((step) => !step.answer));

const withFinding = (record, word) => Object.keys(record.findings ?? {}).filter((id) => record.findings[id] === word);

export const likelyFindings = (record) => withFinding(record, "likely");
export const openFindings = (record) => withFinding(record, "open");

// Those that matter most first. With no cuts, a finding counts from even odds.
export function findingsToShow(record) {
  const value = (id) => record.concepts[questions.get(id).first_concept];
  const plain = model.questions.filter(({ id, kind }) => kind === "yes_no" && !record.findings?.[id] && value(id) >= 0.5);
  const rest = [...likelyFindings(record), ...plain.map(({ id }) => id)].sort((a, b) => value(b) - value(a));
  return [...new Set([...withFinding(record, "present"), ...(record.suspected ?? []), ...rest])];
}

export const listed = (ids) => capital(ids.map(fromId).join(", "));

export const shownReasons = (record) => record.reasons?.slice(0, 4) ?? [];

// A concept as it stands: "black", "not grey", "yes" or "2.4". A guess never reads as a finding: it
// is "31% likely", "black 90% likely" or "about 2.4".
export function conceptValue(state, index) {
  const [question, value] = [questionAt(index), state.concepts[index]];
  const told = isTold(state, question);
  if (question.kind === "grade") {
    return `${told ? "" : "about "}${value.toFixed(1)}`;
  }
  if (hasConceptPerOption(question)) {
    const name = briefly(question.options[index - question.first_concept]);
    return told ? (value < 0.5 ? "not " : "") + name : `${name} ${percent(value)} likely`;
  }
  const finding = state.findings?.[question.id];
  return told ? (value < 0.5 ? "no" : "yes") : finding ? `${finding}, ${percent(value)}` : `${percent(value)} likely`;
}

export function conceptText(state, name) {
  const index = model.concepts.indexOf(name);
  const guess = isTold(state, questionAt(index)) ? "" : " (a guess)";
  return `${capital(fromId(questionAt(index).id))}: ${conceptValue(state, index)}${guess}`;
}

// A model that has been packed since has another checksum, and the findings that come with its record.
export const isOurs = (record) => record.model.checksum === model.checksum || Boolean(record.concepts);

export const questionOf = (record, step) => (isOurs(record) ? questions.get(step.question) : null);

export const positiveShare = ({ label, probability }) =>
  (label === model.positive ? probability : 1 - probability);

// A percentage with the fewest digits, from 3, that show the case to be on its side of each cut.
function finely(record, share) {
  const text = (value, digits) => String(Number((100 * value).toPrecision(digits)));
  let digits = 3;
  while (digits < 9 && record.cuts?.some((cut) => text(cut, digits) === text(positiveShare(record), digits))) {
    digits++;
  }
  return text(share, digits) === "100" && share < 1 ? ">99.9%" : `${text(share, digits)}%`;
}

// A headline and the figure behind it. A decision may go against the likelier label, so it is named
// for itself.
function verdict(record) {
  const { label, probability, decision } = record;
  if (record.predicted) {
    const guess = record.predicted.label;
    const detail = guess === label ? "confirmed" : `named by a person${guess ? `; the model said ${guess}` : ""}`;
    return { title: record.absent ? capital(label) : label, detail };
  }
  if (isBlank(record)) {
    return { title: "No result", detail: "nothing has been described" };
  }
  if (probability === null) {
    return { title: number(label), detail: "predicted value" };
  }
  if (decision && record.critical) {
    return { title: "Positive", detail: `${fromId(record.critical)}, a critical finding, is confirmed` };
  }
  if (record.present) {
    const present = record.present.join(", ") || "no label";
    return decision ? { title: capital(decision), detail: present } : { title: present, detail: "at least as likely as not" };
  }
  if (!decision) {
    return { title: label, detail: `${percent(probability)} likely${isDescription(record) ? ", from a description" : ""}` };
  }
  const detail = record.model.name === model.name
    ? `${finely(record, positiveShare(record))} ${model.positive}`
    : `${percent(probability)} ${label}`;
  return { title: capital(decision), detail };
}

export function outcome(record) {
  const { title, detail } = verdict(record);
  return { title, detail: record.provisional ? `${detail}, provisional` : detail };
}

export const PROVISIONAL = "Questions remained, and their answers might have changed this.";

// Whether one threshold made the decision, and not a critical finding or several labels.
export const isByThreshold = (record) => Boolean(record.decision) && !record.critical && !record.present;

export function thresholdText(record) {
  if (!record.cuts) {
    return "The policy has no cuts for these answers";
  }
  const [low, high] = record.cuts.map((cut) => finely(record, cut));
  return low === high ? `The threshold is ${low}` : `Referred from ${low} to ${high}`;
}

export function shortlistText({ shortlist }) {
  const shown = shortlist.slice(0, 12);
  return shown.join(", ") + (shortlist.length > 12 ? ` and ${shortlist.length - 12} more` : "");
}

export const excludedText = ({ excluded }) => `It looks more like ${excluded}, which the policy leaves out.`;

export const rarityText = ({ rarity }) => `It looks like ${rarity}, which is not expected here.`;

export const visitText = ({ visit, taken }) =>
  `A visit of ${count(visit.frames, "frame")}${taken ? `, on ${when(taken.slice(0, 19))}` : ""}`;

export const UNFAMILIAR = "What the model sees fits no label well. The image may be unclear, or " +
  "show something that it does not know.";
