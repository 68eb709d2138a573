// Shortcuts. A button names its keys in data-key, and the first that is on show gets the press.

function isTyping({ target, key }) {
  const activates = key === "Enter" && target.matches("button, a");
  return activates || target.matches("input:not([type=range])");
}

addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (modified || event.repeat || isTyping(event) || document.querySelector("dialog[open]")) {
    return;
  }
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const button = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key.split(" ").includes(key) && each.offsetParent);
  if (button) {
    event.preventDefault();
    button.click();
  }
});
