// What is drawn on the picture: a box about each subject, and rings on the parts in question.
import { model } from "./api.js";
import { $, fill, h } from "./dom.js";
import { capital, isSeen, percent, shownReasons } from "./words.js";

const same = (a, b) => String(a) === String(b);

// Places are shares of the picture, so that the marks follow it as it is zoomed and moved.
export const shares = ({ width, height }, [x, y, across = 0, down = 0]) =>
  ({ "--x": x / width, "--y": y / height, "--across": across / width, "--down": down / height });

function box(state, { region, label, probability }, place, pick) {
  const chosen = same(region, state.region);
  const name = label ? `${label} ${percent(probability)}` : capital(model.finds);
  return h("button.subject", {
    ...shares(state.image, region),
    "aria-pressed": chosen ? "true" : "false",
    "aria-label": `${capital(model.finds)} ${place + 1}: ${name}`,
    tabindex: state.subjects.length === 1 && chosen && -1,
    onclick: () => chosen || pick(region),
  }, !chosen && h("span", name));
}

// Each is a question's id and its ring's text. Those at one place share a ring.
function rings(state, parts) {
  const texts = new Map();
  for (const [id, text] of parts.filter(([id]) => isSeen(state, id))) {
    const place = String(state.where[id]);
    texts.set(place, [...(texts.get(place) ?? []), text]);
  }
  return [...texts].map(([place, here]) =>
    h("i.ring", shares(state.image, place.split(",").map(Number)), here[0] && h("b", here.join(" "))));
}

// `question` is the id of the one on screen. With none, the result's reasons are numbered.
export function showMarks(state, question, pick) {
  const parts = question
    ? [[question, ""]]
    : shownReasons(state).map(({ concept }, place) => [concept.split("::")[0], place + 1]);
  fill($("marks"), state.subjects.map((subject, place) => box(state, subject, place, pick)),
    !model.maps && rings(state, parts));
}
