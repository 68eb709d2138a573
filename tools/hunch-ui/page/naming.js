// "It is actually…": a person's own name for a case, which need not be one that the model knows.
import { call, model } from "./api.js";
import { $, fill, h, say } from "./dom.js";
import { capital, percent } from "./words.js";

// `take` gets the name. If it throws, the dialog stays open and says why.
export function askName(record, take) {
  let offered = [];
  let taking = false;
  const choose = async (label) => {
    if (taking) {
      return;
    }
    taking = true;
    try {
      await take(label);
      say(null);
      $("naming").close();
    } finally {
      taking = false;
    }
  };
  const offer = (choices) => {
    offered = choices;
    fill($("names"), choices.map(({ label, note }) => h("li.row",
      h("button.entry.quiet", { onclick: () => choose(label) }, h("b", label), h("span.muted", note)))));
  };
  const search = async () => {
    const typed = $("name").value.trim();
    if (!typed) {
      return offer((record.top ?? []).map(({ label, probability }) => ({ label, note: percent(probability) })));
    }
    const found = await call("GET", `names?name=${encodeURIComponent(typed)}`);
    if (typed === $("name").value.trim()) {
      const choices = found.map(({ label, scientific_name, known }) =>
        ({ label, note: [scientific_name, !known && "new to the model"].filter(Boolean).join(" · ") }));
      const isListed = found.some(({ label }) => label.toLowerCase() === typed.toLowerCase());
      offer(isListed ? choices : [...choices, { label: typed, note: "as typed" }]);
    }
  };
  $("name").value = "";
  $("name").oninput = search;

  // Enter takes a name only where it leaves no choice.
  $("name-form").onsubmit = async (event) => {
    event.preventDefault();
    await search();
    const typed = $("name").value.trim().toLowerCase();
    const exact = offered.find(({ label, note }) => label.toLowerCase() === typed && note !== "as typed");
    if (typed && (exact || offered.length === 1 || (offered.length === 2 && offered[1].note === "as typed"))) {
      await choose((exact ?? offered[0]).label);
    }
  };
  $("no-subject").hidden = !model.finds;
  $("no-subject").textContent = capital(`no ${model.finds}`);
  $("no-subject").onclick = () => choose(`no ${model.finds}`);
  search();
  $("naming").showModal();
}
