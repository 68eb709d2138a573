// A question to answer, or one to correct.
import { model, questions } from "./api.js";
import { h, isPressed, press } from "./dom.js";
import { swatch } from "./swatch.js";
import { briefly, capital, isBlank, isDescription, isUnseen, lastStep, number } from "./words.js";

const CERTAINTIES = ["guessing", "probably", "definitely"];

const CROWDED = 8; // With more options, a tile has room for three short lines.

// Without its aside. Beside a swatch there is room for one word.
function cutShort(option) {
  const text = option.text.split(" (")[0];
  return swatch(option) ? briefly({ ...option, text }) : text;
}

// Options that are named by numbers go by name: key 1 for grade 0 would mislead.
function keyOf(question, option, place) {
  if (question.kind === "yes_no") {
    return option.id[0];
  }
  if (question.options.some(({ text }) => /^\d/.test(text))) {
    return /^\d$/.test(option.text) ? option.text : null;
  }
  return place < 9 && question.kind !== "grade" ? String(place + 1) : null;
}

// The tiles, and the buttons that send them. `give(answer, certainty)` takes the result. With no
// `submits`, a tap on a tile gives it at once.
function chooser(question, chosen, submits, give) {
  const many = question.kind === "any";
  const options = question.kind === "yes_no" ? question.options.toReversed() : question.options;
  const tiles = options.map((option, place) =>
    h("button.tile", { value: option.id, title: option.text, "data-key": keyOf(question, option, place) },
      swatch(option), h("span", capital(options.length > CROWDED ? cutShort(option) : option.text))));
  const none = many && h("button.tile.none", { "data-key": "0" }, h("span", "None of these"));
  const all = many ? [...tiles, none] : tiles;
  const answer = () => tiles.filter(isPressed).map((tile) => tile.value);
  const arm = () => submits.forEach((button) => (button.disabled = !all.some(isPressed)));

  for (const tile of all) {
    press(tile, tile === none ? chosen?.length === 0 : Boolean(chosen?.includes(tile.value)));
    tile.onclick = () => {
      const excluded = many && tile !== none ? [none] : all.filter((other) => other !== tile);
      excluded.forEach((other) => press(other, false));
      press(tile, !many || !isPressed(tile));
      arm();
      if (submits.length === 0) {
        give(answer());
      }
    };
  }
  for (const button of submits) {
    button.onclick = () => give(answer(), button.value || undefined);
  }
  arm();
  const longest = Math.max(...options.map(({ text }) => text.length));
  const shape = all.length <= 2 ? "pair" : all.length <= (longest > 24 ? 8 : 6) ? "roomy" : options.length > CROWDED ? "many" : "brief";
  return h(`div.tiles.${shape}`, { role: "group", "aria-labelledby": "title" }, all);
}

const title = (text) => h("h2", { id: "title", tabindex: -1 }, text);

function reason({ separates, cpu }, labelCount) {
  if (separates && labelCount > 2) {
    return ["Helps to tell ", h("b", separates[0]), " from ", h("b", separates[1]), "."];
  }
  // 0.3 nats is the uncertainty of one chance in eleven.
  return cpu >= 0.3 ? "The model is unsure of this." : "The model is fairly sure, but may be wrong.";
}

export function asking(state, change) {
  const question = questions.get(state.next.question);
  const give = (answer, certainty) =>
    change({ action: "answer", question: question.id, answer, certainty });
  const many = question.kind === "any";
  let submits = many ? [h("button.primary", { id: "submit", "data-key": "Enter" }, "Answer")] : [];
  if (model.weighs_certainty) {
    submits = CERTAINTIES.map((value) =>
      h("button.primary", { id: value, value, "data-key": value[0] }, capital(value)));
  }
  const hint = many ? "Choose all that apply" : "Choose one";
  return [
    title(question.text),
    h("p.reason.muted", h("span.cost", `Costs ${number(state.next.cost)}`),
      isUnseen(state, question) && !isDescription(state) && "The model cannot see this. ",
      isBlank(state) ? "This tells most to begin with." : reason(state.next, state.top.length)),
    chooser(question, null, submits, give),
    submits.length > 0 &&
      h("p.hint.small.muted", hint, model.weighs_certainty && ", then how sure you are"),
    h("div.row.actions",
      h("button", { id: "cannot-tell", "data-key": "c ?", onclick: () => give(null) }, "Cannot tell"),
      submits),
  ];
}

function likeliest(state, question) {
  const values = state.concepts.slice(question.first_concept).slice(0, question.options.length);
  const ids = question.options.map(({ id }) => id);
  switch (question.kind) {
    case "any": return ids.filter((_, i) => values[i] >= 0.5);
    case "one": return [ids[values.indexOf(Math.max(...values))]];
    case "yes_no": return [ids[Number(values[0] >= 0.5)]];
    default: return null;
  }
}

export function correcting(state, question, change, cancel) {
  const give = (answer) => change({ action: "correct", question: question.id, answer });
  const given = lastStep(state, question)?.answer;
  const submit = h("button.primary", { id: "submit", "data-key": "Enter" }, "Correct");
  return [
    title(question.text),
    h("p.reason.muted", h("span.cost", "Free"), "Your correction overrules the model."),
    chooser(question, given ?? (isUnseen(state, question) ? null : likeliest(state, question)), [submit], give),
    h("div.row.actions",
      h("button", { "data-key": "Escape", onclick: cancel }, "Cancel"),
      given && h("button", { id: "restore", onclick: () => give(null) }, "Leave to model"),
      submit),
  ];
}
