// The picture: zoom, brightness and contrast, and the box. Boxes are [left, top, right, bottom] in
// the pixels of the whole image, whatever the size of the picture that shows it.
import { model } from "./api.js";
import { $, clamp, isPressed, press } from "./dom.js";

const MAX_ZOOM = 16;
const SLACK = 100; // Screen pixels that an edge can be pulled in by, from under the controls.
const TAP = 8; // Screen pixels that a finger may slip by, and still be tapping.
const stage = $("stage");

let state = null;
let zoom = 1; // 1 fits the stage.
let centre = [0, 0]; // The pixel at the middle of the stage.
let draft = null; // The box, while it is being chosen.

const size = () => [state.image.width, state.image.height];
const scale = () => zoom * Math.min(stage.clientWidth / size()[0], stage.clientHeight / size()[1]);
const middle = () => size().map((value) => value / 2);
const room = () => [stage.clientWidth, stage.clientHeight];
const toStage = (value, axis) => (value - centre[axis]) * scale() + room()[axis] / 2;

function toImage(point) {
  const { x, y } = stage.getBoundingClientRect();
  return [point[0] - x, point[1] - y].map((v, axis) => (v - room()[axis] / 2) / scale() + centre[axis]);
}

function place(element, [left, top, right, bottom]) {
  element.style.translate = `${toStage(left, 0)}px ${toStage(top, 1)}px`;
  element.style.width = `${(right - left) * scale()}px`;
  element.style.height = `${(bottom - top) * scale()}px`;
}

const edges = (region) => region && [region[0], region[1], region[0] + region[2], region[1] + region[3]];

// The person's own box. One that the finder gave is among the marks.
function ownBox() {
  const { region } = state.image;
  return state.subjects.some((subject) => String(subject.region) === String(region)) ? null : edges(region);
}

function draw() {
  if (!state?.image || stage.clientWidth === 0) {
    return;
  }
  centre = centre.map((value, axis) => {
    const half = Math.min(room()[axis] / scale(), size()[axis]) / 2 - SLACK / scale();
    return clamp(value, half, size()[axis] - half);
  });
  place($("picture"), [0, 0, ...size()]);
  place($("heat"), [0, 0, ...size()]);
  place($("marks"), [0, 0, ...size()]);
  const box = draft ?? ownBox();
  $("box").hidden = !box;
  if (box) {
    place($("box"), box);
  }
}

// Keeps the pixel `about` where it is on the screen.
function zoomBy(factor, about = centre) {
  const next = clamp(zoom * factor, 1, MAX_ZOOM);
  centre = centre.map((value, axis) => about[axis] + ((value - about[axis]) * zoom) / next);
  zoom = next;
  centre = zoom > 1 ? centre : middle();
  draw();
}

function panBy(shift) {
  centre = centre.map((value, axis) => value + shift[axis]);
  draw();
}

function spanBox(from, to) {
  const edge = (pick) => [0, 1].map((a) => clamp(pick(from[a], to[a]), 0, size()[a]));
  const box = [...edge(Math.min), ...edge(Math.max)];
  if (Math.min(box[2] - box[0], box[3] - box[1]) >= Math.max(1, 16 / scale())) {
    draft = box;
    draw();
  }
}

function moveBox(shift) {
  const allowed = shift.map((value, a) => clamp(value, -draft[a], size()[a] - draft[a + 2]));
  draft = draft.map((edge, i) => edge + allowed[i % 2]);
  draw();
}

// What a drag from here does: a function of where it has reached and of its latest movement.
function dragFrom(event) {
  const corner = event.target.dataset.corner;
  if (!draft) {
    return (_, shift) => panBy(shift.map((value) => -value));
  }
  if (event.target === $("box")) {
    return (_, shift) => moveBox(shift);
  }
  const anchor = corner
    ? [draft[corner & 1 ? 0 : 2], draft[corner & 2 ? 1 : 3]]
    : toImage([event.clientX, event.clientY]);
  return (point) => spanBox(anchor, toImage(point));
}

function listenToPointers() {
  const pointers = new Map();
  let drag = null;
  let tap = null; // The stage captures the pointer, so a subject gets no click of its own.
  stage.onpointerdown = (event) => {
    tap = pointers.size === 0 ? event : null;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    drag = pointers.size === 1 ? dragFrom(event) : null;
  };
  stage.onpointermove = (event) => {
    const [before, now] = [pointers.get(event.pointerId), [event.clientX, event.clientY]];
    if (!before) {
      return;
    }
    pointers.set(event.pointerId, now);
    const other = [...pointers.values()].find((point) => point !== now);
    if (other) { // A pinch.
      const gap = (point) => Math.max(1, Math.hypot(point[0] - other[0], point[1] - other[1]));
      zoomBy(gap(now) / gap(before), toImage(other));
    } else {
      drag?.(now, now.map((value, axis) => (value - before[axis]) / scale()));
    }
  };
  stage.onpointercancel = (event) => pointers.delete(event.pointerId);
  stage.onpointerup = (event) => {
    pointers.delete(event.pointerId);
    if (tap && Math.hypot(event.clientX - tap.clientX, event.clientY - tap.clientY) < TAP) {
      tap.target.closest(".subject")?.click();
    }
    tap = null;
  };
  stage.ondblclick = (event) =>
    zoomBy(zoom > 1 ? 1 / zoom : 3, toImage([event.clientX, event.clientY]));
  stage.onwheel = (event) => {
    event.preventDefault();
    zoomBy(2 ** (-clamp(event.deltaY, -100, 100) / 300), toImage([event.clientX, event.clientY]));
  };
}

stage.onkeydown = (event) => {
  const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const shift = arrows[event.key]?.map((sign) => (sign * (draft ? 10 : 40)) / scale());
  if (!shift) {
    return;
  }
  event.preventDefault();
  if (draft && event.shiftKey) {
    spanBox(draft.slice(0, 2), [draft[2] + shift[0], draft[3] + shift[1]]);
  } else {
    (draft ? moveBox : panBy)(shift);
  }
};

function editBox(box) {
  draft = box;
  $("viewer").classList.toggle("boxing", Boolean(box));
  $("box-tools").hidden = $("box-hint").hidden = !box;
  $("tools").hidden = Boolean(box);
  $("tone").hidden = !press($("show-tone"), false);
  draw();
}

export function startBox() {
  const half = [0, 1].map((axis) => 0.3 * Math.min(size()[axis], room()[axis] / scale()));
  const loses = state.steps?.length > 0 && !state.finished;
  $("box-hint").textContent = loses ? "A new box clears your answers" : `Drag a box around the ${model.finds ?? "subject"}`;
  press($("mirror"), state.image.flip);
  editBox(edges(state.region ?? state.image.region) ?? [-1, 1].flatMap((sign) => centre.map((value, a) => value + sign * half[a])));
  stage.focus();
}

function setTone(brightness = $("brightness").value, contrast = $("contrast").value) {
  [$("brightness").value, $("contrast").value] = [brightness, contrast];
  $("picture").style.filter = `brightness(${2 ** brightness}) contrast(${2 ** contrast})`;
}

// Starts the case again on a region, or without one on the whole image.
export function useRegion(change, region, flip = state.image.flip) {
  editBox(null);
  const differs = String(region ?? null) !== String(state.image.region) || flip !== state.image.flip;
  const unsaved = state.steps?.length > 0 && !state.finished;
  if (differs && (!unsaved || confirm("Start the questions again, and lose the answers so far?"))) {
    change({ action: "view", region, flip }, "Looking…");
  }
}

export function buildViewer(change) {
  const use = (region) => useRegion(change, region, isPressed($("mirror")));
  $("use-whole").textContent = model.finds ? "Find" : "Whole";
  $("use-whole").onclick = () => use(undefined);
  $("use-box").onclick = () => {
    const [left, top, right, bottom] = draft.map(Math.round);
    use([left, top, right - left, bottom - top]);
  };
  $("edit-box").onclick = startBox;
  $("cancel-box").onclick = () => editBox(null);
  $("mirror").onclick = () => press($("mirror"));
  $("zoom-in").onclick = () => zoomBy(1.5);
  $("zoom-out").onclick = () => zoomBy(1 / 1.5);
  $("model-view").onclick = () => press($("model-view"));
  $("show-tone").onclick = () => ($("tone").hidden = !press($("show-tone")));
  $("tone").oninput = () => setTone();
  $("reset-tone").onclick = () => setTone(0, 0);
  listenToPointers();
  new ResizeObserver(draw).observe(stage);
}

// The query changes with the view, and so makes the browser fetch it again.
export const modelViewOf = ({ id, image }) =>
  `/api/cases/${id}/model-view?view=${image.region},${image.flip}`;

export function showPicture(next) {
  const before = state;
  state = next;
  const count = state.views?.length ?? 1;
  $("viewer").classList.toggle("blank", !state.image);
  $("no-image").hidden = Boolean(state.image);
  $("edit-box").disabled = count > 1 || state.place !== 0 || (Boolean(state.mismatch) && !state.empty);
  $("add-image").disabled = count === 0 || Boolean(state.mismatch) || state.finished;
  $("model-view").hidden = Boolean(state.empty) || count === 0 || state.place !== 0;
  if (!state.image) {
    return editBox(null);
  }
  if (before?.picture !== state.picture) {
    // A browser shows the old picture until the new one loads, which would be beside the wrong case.
    $("picture").removeAttribute("src");
    $("picture").src = state.picture;
    [zoom, centre] = [1, middle()];
    press($("model-view"), false);
    setTone(0, 0);
  }
  if (!before?.image || modelViewOf(before) !== modelViewOf(state)) {
    $("model-view").firstChild.removeAttribute("src");
    $("model-view").firstChild.src = modelViewOf(state);
    editBox(null);
  }
  draw();
}
