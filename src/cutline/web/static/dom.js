// Building the page. Strings always become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (label, onclick, className = "") =>
  el("button", { type: "button", className, onclick }, label);

export const hint = (text) => el("p", { className: "hint" }, text);

export const errorLine = () => el("p", { className: "error", role: "alert", hidden: true });

/** Show a message in an element, or hide the element if there is none. */
export function say(element, message) {
  element.textContent = message ?? "";
  element.hidden = !message;
}

export const counted = (number, noun) =>
  `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

/** Never 100%: these are estimates. */
export const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;

export const level = (share) => (share >= 0.7 ? "high" : share >= 0.35 ? "middle" : "low");

const CERTAINTY = { high: "Confident", middle: "Fairly sure", low: "Unsure" };

export function certainty(confidence) {
  const label = `${CERTAINTY[level(confidence)]} · ${percent(confidence)}`;
  return el("span", { className: `badge ${level(confidence)}` }, label);
}

/** A box for one caption: Enter finishes, and Escape gives up. */
export function captionBox(label, onEnter, onEscape) {
  const box = el("textarea", { className: "caption-box", rows: 2, ariaLabel: label });
  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") {
      event.preventDefault();
      onEnter();
    } else if (event.key === "Escape") onEscape();
  });
  return box;
}
