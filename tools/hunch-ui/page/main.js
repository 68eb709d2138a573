// The case on screen. hunch-ui holds it and the address names it, so a reload finds it again.
import { call, model } from "./api.js";
import { showCases } from "./cases.js";
import { buildConcepts, showConcepts } from "./concepts.js";
import { $, fill, isPressed, press, say } from "./dom.js";
import "./keys.js";
import { showLeaders } from "./leaders.js";
import { asking, correcting } from "./question.js";
import { handover, mismatch, result, showBudget } from "./result.js";
import { buildViewer, showPicture } from "./viewer.js";

const FOLDER_POLL_MS = 700;

let state = null; // The case, as hunch-ui last described it.
let finishing = false; // Whether the person has asked for the result before the questions end.
let corrected = null; // The question that they are correcting.
let working = false;

function sheet() {
  if (state.mismatch) {
    return mismatch(state, change, close);
  }
  if (corrected) {
    return correcting(state, corrected, change, () => correct(null));
  }
  return isAsking() ? asking(state, change) : result(state, change, close);
}

const isAsking = () => state.next && !finishing && !state.finished && !corrected;

function render() {
  $("welcome").hidden = Boolean(state);
  $("case").hidden = !state;
  $("show-concepts").hidden = !state?.concepts;
  $("image-name").textContent = state?.image.name ?? "";
  if (!state) {
    return;
  }
  $("progress").hidden = $("leaders").hidden = $("concepts").hidden = Boolean(state.mismatch);
  $("unfamiliar").hidden = !state.unfamiliar && !state.excluded;
  $("unfamiliar").textContent = state.excluded ? `More like ${state.excluded}` : "Unfamiliar image";
  showPicture(state);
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
    finishing = false;
    showConceptsTab(false);
  }
  [state, corrected] = [next, null];
  history.replaceState(null, "", state ? `#${state.id}` : "/");
  render();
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

// A case with unsaved answers stays in progress, under Cases.
function leaveFor(next) {
  if (state && (state.finished || !state.steps?.length)) {
    call("DELETE", `cases/${state.id}`).catch(() => {}); // hunch-ui closes it if it needs the room.
  }
  show(next);
}

const close = () => leaveFor(null);

const open = (path, body, message = "Looking…") =>
  work(async () => leaveFor(await call("POST", path, body)), message);

function openFile(file) {
  if (file?.size > model.max_image_bytes) {
    say(`${file.name}: the file is larger than ${model.max_image_bytes / 2 ** 20} MiB`);
  } else if (file) {
    open(`upload?name=${encodeURIComponent(file.name)}`, file);
  }
}

// An idle screen opens the next image by itself. A busy one only offers it.
async function followFolder() {
  const { waiting } = await call("GET", "folder").catch(() => ({ waiting: 0 }));
  $("arrivals").hidden = waiting === 0;
  $("arrivals").lastChild.textContent = `${waiting} new`;
  if (waiting > 0 && !state && !document.hidden && !document.querySelector("dialog[open]")) {
    await open("folder");
  }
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
  $("show-cases").onclick = showCases;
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
addEventListener("hashchange", () => work(() => load(location.hash.slice(1))));
await work(() => load(location.hash.slice(1)));
if (!state && (await call("GET", "cases")).some((open) => open.restored)) {
  await showCases(); // Those that were open before a power cut.
}
if (model.watches) {
  followFolder();
}
