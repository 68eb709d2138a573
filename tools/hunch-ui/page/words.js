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

// A concept as it stands: "black", "not grey", "yes" or "2.4".
export function conceptValue(state, index) {
  const [question, value] = [questionAt(index), state.concepts[index]];
  if (hasConceptPerOption(question)) {
    return (value < 0.5 ? "not " : "") + briefly(question.options[index - question.first_concept]);
  }
  return question.kind === "grade" ? value.toFixed(1) : value < 0.5 ? "no" : "yes";
}

export const conceptText = (state, index) =>
  `${capital(fromId(questionAt(index).id))}: ${conceptValue(state, index)}`;

// The model of a live case is this one, and goes unstated.
export const isOurs = (record) => !record.model || record.model.checksum === model.checksum;

export const questionOf = (record, step) => (isOurs(record) ? questions.get(step.question) : null);

// A headline and the figure behind it. A threshold's decision stands before the likeliest label.
function verdict(record) {
  const { label, probability, decision } = record;
  if (probability === null) {
    return { title: number(label), detail: "predicted value" };
  }
  if (!decision) {
    return { title: label, detail: `${percent(probability)} likely` };
  }
  if (!isOurs(record)) {
    return { title: capital(decision), detail: `${percent(probability)} ${label}` };
  }
  const { positive } = model.threshold;
  return {
    title: decision === "refer" ? "Refer" : model.threshold[decision],
    detail: `${percent(label === positive ? probability : 1 - probability)} ${positive}`,
  };
}

export function outcome(record) {
  const { title, detail } = verdict(record);
  return { title, detail: record.provisional ? `${detail}, provisional` : detail };
}

export const PROVISIONAL = "Questions remained, and the threshold holds only after them.";

export function thresholdText() {
  const { value, refer_low, refer_high } = model.threshold;
  return refer_low < refer_high
    ? `Referred from ${percent(refer_low)} to ${percent(refer_high)}`
    : `The threshold is ${percent(value)}`;
}

export function shortlistText({ top, shortlist }) {
  const more = shortlist > top.length ? ` and ${shortlist - top.length} more` : "";
  return top.slice(0, shortlist).map(({ label }) => label).join(", ") + more;
}

export const UNFAMILIAR = "What the model sees fits no label well. The image may be unclear, or " +
  "show something that it does not know.";
