// What `hunch watch` saw: the visits that wait for a person, and one day's by species and hour.
import { call } from "./api.js";
import { $, fill, h } from "./dom.js";
import { count, percent } from "./words.js";

const POLL_MS = 15000;
const AT_A_TIME = 48;

let openVisit = null;
let day = null; // Null follows the latest.
let species = null; // The one that the list is narrowed to.
let shown = AT_A_TIME;
let drawn = null; // What is on screen, as text.

// Times are as the camera's clock had them, wherever the browser is.
const hourOf = (visit) => Number(visit.taken.slice(11, 13));
const dayText = (date) => new Date(`${date}T12:00`).toLocaleDateString([], { weekday: "short", day: "numeric", month: "short" });

function tile(visit, dated) {
  const doubt = visit.rarity ? "a rarity" : visit.unfamiliar ? "unfamiliar" : null;
  const grounds = visit.probability === null ? "named by you" : doubt ?? percent(visit.probability);
  const time = [dated && dayText(visit.taken.slice(0, 10)), visit.taken.slice(11, 16)].filter(Boolean).join(" ");
  return h("li", h("button.visit", { onclick: () => openVisit(visit.line) },
    h("img", { src: `/api/visits/${visit.line}/picture`, alt: "", loading: "lazy", onerror: (event) => event.target.classList.add("lost") }),
    h("b", visit.label, !visit.sure && "?"),
    h("span.small.muted", `${time} · ${grounds}`)));
}

function chart(visits, redraw) {
  const hours = visits.map(hourOf);
  const first = Math.min(6, ...hours);
  const columns = Array.from({ length: Math.max(18, ...hours) - first + 1 }, (_, i) => first + i);
  const rows = [...new Set(visits.map((visit) => visit.label))].map((label) => {
    const own = visits.filter((visit) => visit.label === label);
    return { label, total: own.length, counts: columns.map((hour) => own.filter((visit) => hourOf(visit) === hour).length) };
  }).sort((a, b) => b.total - a.total || a.label.localeCompare(b.label));
  const most = Math.max(...rows.flatMap((row) => row.counts));
  const narrow = (label) => {
    species = species === label ? null : label;
    redraw();
  };
  const cell = (n, i) => h(n > most / 2 ? "td.busy" : "td",
    { "--share": n && 0.15 + 0.85 * n / most, title: `${count(n, "visit")} from ${columns[i]}:00` }, n > 0 && n);
  return h("table", { id: "chart" },
    h("tr", h("th", { scope: "col" }, "Hour"), columns.map((hour) => h("th", { scope: "col" }, h("span", hour)))),
    rows.map(({ label, total, counts }) => h("tr",
      h("th", { scope: "row" }, h("button.quiet", { "aria-pressed": String(species === label), onclick: () => narrow(label) },
        h("span", label), h("span.muted", total))),
      counts.map(cell))));
}

function draw(list) {
  const visits = list.visits.filter((visit) => !visit.absent);
  const sure = visits.filter((visit) => visit.sure);
  const listed = visits.filter((visit) => !species || visit.label === species);
  const more = () => {
    shown += AT_A_TIME;
    draw(list);
  };
  $("visits-title").textContent = `Visits on ${dayText(list.day)}`;
  for (const [button, other] of [[$("earlier-day"), list.earlier], [$("later-day"), list.later]]) {
    button.disabled = !other;
    button.onclick = () => showDay(other);
  }
  fill($("visit-list"),
    sure.length > 0 && chart(sure, () => draw(list)),
    list.waiting > 0 && !species && [
      h("h3", `${count(list.waiting, "doubtful visit")} to name, the most useful first`),
      h("ul.gallery", { id: "doubtful" }, list.doubtful.map((visit) => tile(visit, visit.taken.slice(0, 10) !== list.day))),
    ],
    h("h3", species ? `${species}: ${count(listed.length, "visit")}` : `The day’s ${count(listed.length, "visit")}`),
    h("ul.gallery", { id: "day" }, listed.slice(0, shown).map((visit) => tile(visit, false))),
    listed.length > shown && h("button", { id: "more-visits", onclick: more }, "Show more"));
}

export async function refreshVisits() {
  const list = await call("GET", day ? `visits?name=${day}` : "visits");
  $("show-visits").hidden = !list.day;
  $("waiting").hidden = list.waiting === 0;
  $("waiting").textContent = list.waiting > 99 ? "99+" : list.waiting;
  if (list.day && $("visits").open && drawn !== JSON.stringify(list)) {
    drawn = JSON.stringify(list);
    draw(list);
  }
}

export async function showDay(date = day) {
  [day, species, shown, drawn] = [date, null, AT_A_TIME, null];
  if (!$("visits").open) {
    fill($("visit-list"));
    $("visits").showModal();
  }
  await refreshVisits();
}

// `open` takes a visit's line up as a case.
export function buildVisits(open) {
  openVisit = open;
  $("show-visits").onclick = () => showDay(null);
  const poll = () => document.hidden || refreshVisits().catch(() => {});
  setInterval(poll, POLL_MS);
  poll();
}
