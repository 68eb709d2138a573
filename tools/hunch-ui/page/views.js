// A case's several images: which one is shown, and the strip that picks it.
import { $, fill, h } from "./dom.js";
import { percent } from "./words.js";

let picked = null; // The case, question and view of the person's last choice.

export const pictureOf = ({ id }, further) =>
  `/api/cases/${id}/picture${further ? `?name=${further.place}` : ""}`;

// The one that the person picked for this question, or else the one that sees its part best.
function placeShown(state, question) {
  const here = state.views.map((_, place) => place).filter((place) => place === 0 || state.further[place - 1]);
  if (picked?.id === state.id && picked.question === question && here.includes(picked.place)) {
    return picked.place;
  }
  const visible = (place) => Math.min(state.views[place].visible?.[question] ?? 0, 0.9);
  return here.reduce((best, place) => (visible(place) > visible(best) ? place : best));
}

// A film of the study that the model is not for stays on screen while the questions go on.
const pickedUnread = (state) => picked?.id === state.id && state.unread?.find((film) => film.place === picked.place);

// The case as the viewer and the marks take it: with the shown image as if it were the only one.
export function shownView(state, question) {
  const film = pickedUnread(state);
  if (film) {
    return { ...state, region: null, visible: null, subjects: [], unread: true, place: film.place, image: film, picture: pictureOf(state, film) };
  }
  if (!(state.views?.length > 1)) {
    return { ...state, place: 0, picture: state.image && pictureOf(state) };
  }
  const place = placeShown(state, question);
  const { region, visible, where } = state.views[place];
  const further = state.further[place - 1];
  const subjects = region && !(place === 0 && state.image.region) ? [{ region }] : [];
  return { ...state, region, visible, where, subjects, place, image: further ?? state.image, picture: pictureOf(state, further) };
}

export function showViews(state, question, shown, render, change) {
  const pick = (place) => () => {
    picked = { id: state.id, question, place };
    render();
  };
  const unread = (film) => h("button.view.unread",
    { "aria-pressed": String(film.place === shown), "aria-label": `${film.name}, not read by the model`, onclick: pick(film.place) },
    h("img", { src: pictureOf(state, film), alt: "" }));
  const thumbnail = ({ label, probability }, place) => {
    const further = state.further[place - 1];
    const here = place === 0 || further;
    const name = `Image ${place + 1}: ${probability === null ? label : `${label} ${percent(probability)}`} on its own`;
    return h("button.view", { "aria-pressed": String(place === shown), "aria-label": name, title: name, disabled: !here, onclick: pick(place) },
      here ? h("img", { src: pictureOf(state, further), alt: "" }) : place + 1);
  };
  const remove = h("button", { id: "remove-image", onclick: () => change({ action: "remove", view: shown }) }, "Remove");
  const several = state.views?.length > 1 || state.unread?.length > 0;
  fill($("views"), several && [(state.views ?? [state]).map(thumbnail), state.unread.map(unread), shown > 0 && !state.finished && remove]);
}
