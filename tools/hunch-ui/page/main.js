// The case on screen. hunch-ui holds it and the address names it, so a reload finds it again.
import { call, model } from "./api.js";
import { buildCases, refreshWork, showCases } from "./cases.js";
import { buildConcepts, showConcepts } from "./concepts.js";
import { $, fill, isPressed, press, say } from "./dom.js";
import { buildHeat, showHeat } from "./heat.js";
import "./keys.js";
import { showLeaders } from "./leaders.js";
import { showMarks } from "./marks.js";
import { askName } from "./naming.js";
import { asking, correcting } from "./question.js";
import { empty, handover, mismatch, result, showBudget } from "./result.js";
import { patientLine } from "./study.js";
import { buildViewer, showPicture, startBox, useRegion } from "./viewer.js";
import { showViews, shownView } from "./views.js";
import { buildVisits, refreshVisits, showDay } from "./visits.js";

const FOLDER_POLL_MS = 700;

let state = null; // The case, as hunch-ui last described it.
let finishing = false; // Whether the person has asked for the result before the questions end.
let corrected = null; // The question that they are correcting.
let working = false;
let lastWaiting = 0; // How many files the folder last had.
let fromVisits = null; // The id of a case that was opened from the list of visits.

function sheet() {
  if (state.mismatch) {
    return state.empty ? empty(startBox, change, close) : mismatch(state, change, close);
  }
  if (corrected) {
    return correcting(state, corrected, change, () => correct(null));
  }
  return isAsking() ? asking(state, change) : result(state, change, close, rename, handOver);
}

const isAsking = () => state.next && !finishing && !state.finished && !corrected;

function render() {
  $("welcome").hidden = Boolean(state);
  $("case").hidden = !state;
  $("show-concepts").hidden = !state?.concepts;
  $("image-name").textContent = state?.study ? "" : state?.image?.name ?? "";
  fill($("patient"), state?.study && patientLine(state.study)).hidden = !state?.study;
  if (!state) {
    return;
  }
  $("progress").hidden = $("leaders").hidden = $("concepts").hidden = Boolean(state.mismatch);
  $("unfamiliar").hidden = Boolean(state.predicted) || !(state.unfamiliar || state.excluded || state.rarity);
  $("unfamiliar").textContent = state.rarity ? `A rarity: ${state.rarity}`
    : state.excluded ? `More like ${state.excluded}` : "Unfamiliar image";
  const question = corrected?.id ?? (isAsking() && state.next.question);
  const shown = shownView(state, question);
  showPicture(shown);
  showMarks(shown, question, (region) => useRegion(change, region));
  showHeat(shown, question);
  showViews(state, question, shown.place, render, change);
  if (!state.mismatch) {
    showLeaders(state);
    showConcepts(state);
    showBudget(state, isAsking() ? state.next.cost : 0);
    $("undo").disabled = state.steps.length <= state.given || state.finished;
    $("finish").disabled = !state.next || state.finished || Boolean(corrected);
    $("finish").textContent = finishing && !$("finish").disabled ? "Ask more" : "Finish";
  }
  fill($("sheet"), handover(state, change), sheet());
  $("title").focus({ preventScroll: true });
}

function showConceptsTab(on) {
  $("case").classList.toggle("concepts-first", press($("show-concepts"), on));
}

function show(next) {
  if (next?.id !== state?.id || next?.steps?.length === 0) {
    finishing = Boolean(next?.visit); // No one saw it but in this picture, so a name comes first.
    showConceptsTab(false);
  }
  [state, corrected] = [next, null];
  history.replaceState(null, "", state ? `#${state.id}` : "/");
  render();
  if (state?.trouble) {
    say(state.trouble);
  }
}

function correct(question) {
  corrected = question;
  showConceptsTab(false);
  render();
}

// One thing at a time: a second tap is dropped, and does not land on the next question.
async function work(task, message) {
  if (working) {
    return;
  }
  working = true;
  say(null);
  $("busy").textContent = message ?? "";
  $("busy").hidden = !message;
  try {
    await task();
  } catch (error) {
    say(error.message);
  } finally {
    working = false;
    $("busy").hidden = true;
  }
}

async function load(id) {
  try {
    show(id ? await call("GET", `cases/${encodeURIComponent(id)}`) : null);
  } catch (error) {
    if (error.status === 404) {
      show(null);
    }
    throw error;
  }
}

const change = (what, message) => work(async () => {
  const body = JSON.stringify({ revision: state.revision, ...what });
  try {
    show(await call("POST", `cases/${state.id}`, body));
  } catch (error) {
    if (error.status === 409 || error.status === 404) {
      await load(state.id);
    }
    throw error;
  }
}, message);

// A case with unsaved answers stays in progress, under Cases. A study that no one has read goes
// back on the worklist, unless it is `dismissed`.
function leaveFor(next, dismissed) {
  const untouched = state?.queued && state.steps?.length <= state.given;
  if (state && state.id !== next?.id) {
    if (!state.finished && !dismissed && (untouched || (state.queued && state.mismatch))) {
      call("POST", `cases/${state.id}/hand-over`).then(refreshWork, () => {});
    } else if (state.finished || !(state.steps?.length || state.further?.length)) {
      call("DELETE", `cases/${state.id}`).catch(() => {}); // hunch-ui closes it if it needs the room.
    }
  }
  show(next);
}

function close() {
  const returns = state.id === fromVisits;
  leaveFor(null, true);
  return returns && showDay();
}

const handOver = (id) => work(async () => {
  await call("POST", `cases/${state.id}/hand-over?name=${encodeURIComponent(id)}`);
  show(null);
  await refreshWork();
});

// A person's name ends the case, and saves it.
const rename = () => askName(state, async (actually) => {
  const id = $("case-id")?.value.trim();
  const body = JSON.stringify({ revision: state.revision, action: "save", actually, case: id });
  show(await call("POST", `cases/${state.id}`, body));
  refreshVisits();
});

const openVisit = (line) => work(async () => {
  leaveFor(await call("POST", `visits/${line}`));
  fromVisits = state.id;
  $("visits").close();
});

const open = (path, body, message = "Looking…") =>
  work(async () => leaveFor(await call("POST", path, body)), message);

function upload(file, query = "") {
  if (file.size > model.max_image_bytes) {
    throw new Error(`${file.name}: the file is larger than ${model.max_image_bytes / 2 ** 20} MiB`);
  }
  return call("POST", `upload?name=${encodeURIComponent(file.name)}${query}`, file);
}

const openFile = (file) => file && work(async () => leaveFor(await upload(file)), "Looking…");

// One that is refused holds up no other.
const addFiles = (files) => work(async () => {
  const refusals = [];
  for (const file of files) {
    await upload(file, `&into=${state.id}`).then(show, (error) => refusals.push(error.message));
  }
  say(refusals.join(". ") || null);
}, "Looking…");

const addShot = () =>
  work(async () => show(await call("POST", `capture?into=${state.id}`)), "Taking a picture…");

// A film joins its study if that is on screen. Nothing is drawn again unless one has.
async function gather() {
  const next = await call("POST", `cases/${state.id}/gather`).catch(() => null);
  if (next && next.id === state?.id && (next.revision > state.revision || next.trouble)) {
    show(next);
  }
}

// An idle screen opens the next image by itself. A busy one only offers it.
async function followFolder() {
  const { waiting } = await call("GET", "folder").catch(() => ({ waiting: 0 }));
  $("arrivals").hidden = waiting === 0;
  $("arrivals").lastChild.textContent = `${waiting} new`;
  if (waiting > 0 && !state && !document.hidden && !document.querySelector("dialog[open]")) {
    await open("folder");
  } else if (waiting > lastWaiting && state?.queued) {
    await gather();
  }
  lastWaiting = waiting;
  setTimeout(followFolder, FOLDER_POLL_MS);
}

function buildSources() {
  const offered = { capture: model.captures, camera: "capture" in $("camera"), file: true };
  for (const button of document.querySelectorAll("[data-opens]")) {
    const source = button.dataset.opens;
    button.hidden = !offered[source];
    button.onclick = () =>
      source === "capture" ? open("capture", null, "Taking a picture…") : $(source).click();
  }
  for (const input of [$("file"), $("camera")]) {
    input.onchange = () => {
      openFile(input.files[0]);
      input.value = "";
    };
  }
  $("more-files").onchange = () => {
    addFiles([...$("more-files").files]);
    $("more-files").value = "";
  };
  $("add-image").onclick = () => (state.image.name === "Camera" && model.captures ? addShot() : $("more-files").click());
  $("describe").hidden = !model.describes;
  $("describe").onclick = () => open("describe", null, null);
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    openFile(event.dataTransfer.files[0]);
  });
  $("arrivals").onclick = () => open("folder");
  $("watching").hidden = !model.watches;
}

function buildChrome() {
  document.title = `${model.name} · Hunch`;
  $("model-name").textContent = model.name;
  $("notice").textContent = model.notice ?? "";
  $("notice").hidden = !model.notice;
  $("undo").onclick = () => change({ action: "undo" });
  $("finish").onclick = () => {
    finishing = !finishing;
    render();
  };
  $("show-concepts").onclick = () => {
    showConceptsTab(!isPressed($("show-concepts")));
    $(isPressed($("show-concepts")) ? "concepts-title" : "title").focus();
  };
  $("toast").onclick = () => say(null);
  for (const button of document.querySelectorAll("[data-closes]")) {
    button.onclick = () => button.closest("dialog").close();
  }
  addEventListener("unhandledrejection", (event) => say(event.reason.message));
}

buildChrome();
buildSources();
buildViewer(change);
buildConcepts(correct);
buildHeat(render);
buildCases((path) => open(path).then(refreshWork));
if (model.finds) {
  buildVisits(openVisit);
}
addEventListener("hashchange", () => work(() => load(location.hash.slice(1))));
await work(() => load(location.hash.slice(1)));
if (!state && (await call("GET", "cases")).some((open) => open.restored)) {
  await showCases(); // Those that were open before a power cut.
}
if (!model.finds) {
  refreshWork();
}
if (model.watches) {
  followFolder();
}
