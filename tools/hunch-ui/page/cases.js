// The list of cases: those in progress, and those in the records.
import { call } from "./api.js";
import { $, fill, h } from "./dom.js";
import { showReport } from "./report.js";
import { count, isOurs, outcome, when } from "./words.js";

function inProgress({ id, name, steps }) {
  const discard = async () => {
    if (confirm(`Discard ${name} and its ${count(steps, "answer")}?`)) {
      await call("DELETE", `cases/${id}`);
      if (location.hash === `#${id}`) {
        location.hash = "";
      }
      await showCases();
    }
  };
  return h("li.row",
    h("a.entry.button.quiet", { href: `#${id}`, onclick: () => $("cases").close() },
      h("b", name), h("span.muted", count(steps, "answer"))),
    h("button.quiet", { onclick: discard }, "Discard"));
}

function recorded(record) {
  const { title, detail } = outcome(record);
  const onclick = async () => showReport(await call("GET", `records/${record.line}`));
  const notes = [record.case, !record.finished && "unfinished", !isOurs(record) && record.model.name];
  return h("li.row", h("button.entry.quiet", { onclick },
    h("span", h("b", title), h("span.muted", ` ${detail}`)),
    h("span.muted", [...notes.filter(Boolean), when(record.time)].join(" · "))));
}

export async function showCases() {
  const [open, { records, count: total, unreadable }] =
    await Promise.all([call("GET", "cases"), call("GET", "records")]);
  const cut = total > records.length ? `: the newest ${records.length} of ${total}` : "";
  fill($("case-list"),
    open.length > 0 && [h("h3", "In progress"), h("ul", open.map(inProgress))],
    h("h3", `Saved${cut}`),
    unreadable > 0 &&
      h("p.warning", `${count(unreadable, "line")} of the file cannot be read, listed or exported.`),
    total > 0 ? h("ul", records.map(recorded)) : h("p.muted", "No case has been saved yet."));
  $("export").hidden = total === 0;
  if (!$("cases").open) {
    $("cases").showModal();
  }
}
