// Building the page. Strings only ever become text nodes, so no name can carry markup into it.

export const $ = (id) => document.getElementById(id);

// h("p.muted", {title: "…", onclick}, "text", child, [more]). False and null are left out.
export function h(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = contents[0]?.constructor === Object ? contents.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element[name] = value;
    } else if (name.startsWith("--")) {
      element.style.setProperty(name, value);
    } else if (value !== false && value != null) {
      element.setAttribute(name, value);
    }
  }
  return fill(element, contents);
}

export function fill(element, ...contents) {
  element.replaceChildren(...contents.flat(Infinity).filter((c) => c !== false && c != null));
  return element;
}

export const isPressed = (button) => button.getAttribute("aria-pressed") === "true";

export function press(button, on = !isPressed(button)) {
  button.setAttribute("aria-pressed", on);
  return on;
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Shows a message above everything, an open dialog included. Without one, takes it away.
export function say(message) {
  const toast = $("toast");
  (document.querySelector("dialog[open]") ?? document.body).append(toast);
  toast.hidden = !message;
  toast.textContent = message ?? "";
}
