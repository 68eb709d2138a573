// The list of cases: those in progress, and those in the records.
import { call, model } from "./api.js";
import { $, fill, h } from "./dom.js";
import { showReport } from "./report.js";
import { patientName, studyDetails } from "./study.js";
import { count, isOurs, outcome, when } from "./words.js";

let openWork = null;

export function buildCases(open) {
  openWork = open;
  $("show-cases").onclick = showCases;
}

const titleOf = ({ name, study }) => (study ? patientName(study) : name);
const named = (entry) => h("span", h("b", h("bdi", titleOf(entry))), entry.study && h("span.muted", ` ${studyDetails(entry.study).join(" · ")}`));

function waiting(entry) {
  const { key, name, images, steps, by, critical } = entry;
  const onclick = () => {
    $("cases").close();
    openWork(key ? `worklist/${key}` : `folder?name=${encodeURIComponent(name)}`);
  };
  const handed = steps > 0 && `handed over${by ? ` by ${by}` : ""} with ${count(steps, "answer")}`;
  return h("li.row", h("button.entry.quiet.work", { onclick }, named(entry),
    h("span", critical && [h("b.critical", "Critical"), " "], h("span.muted", [count(images, "image"), handed].filter(Boolean).join(" · ")))));
}

// Gives the worklist, and counts its handovers on the button.
export async function refreshWork() {
  const { handovers, arrivals } = await call("GET", "worklist");
  $("handed").hidden = handovers.length === 0;
  $("handed").textContent = handovers.length;
  return [...handovers.sort((a, b) => b.critical - a.critical), ...arrivals];
}

function inProgress(entry) {
  const { id, steps } = entry;
  const discard = async () => {
    if (confirm(`Discard ${titleOf(entry)} and its ${count(steps, "answer")}?`)) {
      await call("DELETE", `cases/${id}`);
      if (location.hash === `#${id}`) {
        location.hash = "";
      }
      await showCases();
    }
  };
  return h("li.row",
    h("a.entry.button.quiet", { href: `#${id}`, onclick: () => $("cases").close() },
      named(entry), h("span.muted", count(steps, "answer"))),
    h("button.quiet", { onclick: discard }, "Discard"));
}

function recorded(record) {
  const { title, detail } = outcome(record);
  const onclick = async () => showReport(await call("GET", `records/${record.line}`), showCases);
  const notes = [record.case, !record.finished && "unfinished", !isOurs(record) && record.model.name];
  return h("li.row", h("button.entry.quiet", { onclick },
    h("span", h("b", title), h("span.muted", ` ${detail}`)),
    h("span.muted", [...notes.filter(Boolean), when(record.time)].join(" · "))));
}

export async function showCases() {
  const [work, open, { records, count: total, unreadable }] =
    await Promise.all([refreshWork(), call("GET", "cases"), call("GET", "records")]);
  const cut = total > records.length ? `: the newest ${records.length} of ${total}` : "";
  fill($("case-list"),
    open.length > 0 && [h("h3", "In progress"), h("ul", open.map(inProgress))],
    work.length > 0 && [h("h3", "Worklist"), h("ul", work.map(waiting))],
    h("h3", `Saved${cut}`),
    unreadable > 0 &&
      h("p.warning", `${count(unreadable, "line")} of the file cannot be read, listed or exported.`),
    total > 0 ? h("ul", records.map(recorded)) : h("p.muted", "No case has been saved yet."));
  $("exports").hidden = total === 0;
  $("export-ebird").hidden = $("export-dwc").hidden = !model.species;
  if (!$("cases").open) {
    $("cases").showModal();
  }
}
