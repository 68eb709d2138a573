// Where the model saw each finding, as a wash of colour on the film.
import { call, model } from "./api.js";
import { $, fill, h, isPressed, press } from "./dom.js";
import { shares } from "./marks.js";
import { capital, findingsToShow, fromId } from "./words.js";

const COLOURS = [[230, 159, 0], [86, 180, 233], [0, 158, 115], [204, 121, 167]];
const FAINTEST = 10; // Per cent of a map's peak.

let fetched = { key: null, maps: null };
let turn = 0;

function wash(shown, maps, id, colour) {
  const canvas = h("canvas", { width: maps.columns, height: maps.rows, ...shares(shown.image, maps.area) });
  const cells = maps.values[model.questions.findIndex((question) => question.id === id)];
  const pixels = cells.flatMap((value) => [...colour, Math.max(value - FAINTEST, 0) * 1.3]);
  canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(pixels), maps.columns), 0, 0);
  return canvas;
}

// A map has a peak even where the model saw nothing, so an unlikely finding has none to show.
function findingsFor(shown, question) {
  if (!model.maps || !shown.image || shown.mismatch || shown.unread === true) {
    return [];
  }
  return (question ? [question] : findingsToShow(shown)).filter((id) => shown.seen?.[id] !== "unlikely").slice(0, COLOURS.length);
}

// `question` is the id of the one on screen. With none, the result's findings are shown.
export async function showHeat(shown, question) {
  const own = ++turn;
  const ids = isPressed($("show-map")) ? findingsFor(shown, question) : [];
  const notes = shown.unread === true ? ["Not read by the model"] : [];
  fill($("heat"));
  fill($("map-key"), notes, ids.map((id, i) => h("span", { "--colour": COLOURS[i].join(" ") }, capital(fromId(id)))));
  $("map-key").hidden = ids.length + notes.length === 0;
  if (ids.length === 0) {
    return;
  }
  const key = `${shown.picture} ${shown.image.region} ${shown.image.flip}`;
  if (fetched.key !== key) {
    fetched = { key, maps: call("GET", `cases/${shown.id}/maps?name=${shown.place}`).catch(() => (fetched.key = null)) };
  }
  const maps = await fetched.maps;
  if (maps && own === turn) {
    fill($("heat"), ids.map((id, i) => wash(shown, maps, id, COLOURS[i])).reverse());
  }
}

export function buildHeat(render) {
  $("show-map").hidden = !model.maps;
  $("show-map").onclick = () => {
    press($("show-map"));
    render();
  };
}
