// The "How to write" form, read as the API's options.

import { about } from "./api.js";
import { byId, el, say } from "./dom.js";

export const QUICK_METHOD = "polish";
const SLOW = "A research method: slow, and it downloads a model the first time.";
const METHODS = {
  polish: [
    "Standard (recommended)",
    "Picks a draft and polishes it. Quick, and follows every setting.",
  ],
  gibbs: ["Gibbs", `Fills in the best word, place by place. ${SLOW}`],
  progressive: ["Progressive", `Grows the sentence as a blurred photo sharpens. ${SLOW}`],
  hmc: ["Hamiltonian", `Slides each word toward the photo. ${SLOW}`],
  mh: ["Metropolis-Hastings", `Tries words at random, and keeps the good ones. ${SLOW}`],
  zerocap: ["ZeroCap", `Steers a text generator from left to right. ${SLOW}`],
};

export const form = document.querySelector("#settings form");
// Not `form.elements` itself, whose own `length` would hide the field of that name.
const fields = Object.fromEntries([...form.elements].map((field) => [field.name, field]));

export const methodName = (method) => METHODS[method]?.[0].replace(/ \(.*/, "") ?? method;

const honours = (method, name) =>
  name === "effort" ? method === QUICK_METHOD : about.methods[method].includes(name);

/** Every setting that has been filled in, whichever method can follow it. */
function wishes() {
  const given = {};
  const [kind, mood] = fields.mood.value.split("=");
  if (mood) given[kind] = mood;
  for (const name of ["length", "template", "pos"]) {
    if (fields[name].value.trim()) given[name] = fields[name].value.trim();
  }
  for (const name of ["include", "ban"]) {
    const words = fields[name].value.split(/[,;]/).map((word) => word.trim());
    if (words.some(Boolean)) given[name] = words.filter(Boolean);
  }
  if (fields.neutral.checked) given.neutral = true;
  if (fields.effort.checked) given.effort = "fast";
  return given;
}

/** The server refuses a control that the method cannot follow, so none is dropped in silence. */
export function options(method = fields.method.value) {
  const given = { ...wishes(), method };
  if (!honours(method, "effort")) delete given.effort;
  return given;
}

function refresh() {
  const method = fields.method.value;
  const count = Object.keys(wishes()).length + (method !== QUICK_METHOD);
  byId("method-hint").textContent = METHODS[method]?.[1] ?? SLOW;
  say(byId("settings-count"), count ? `${count} set` : null);
  form.querySelector("[type=reset]").hidden = !count;
  fields.effort.disabled = !honours(method, "effort");
}

for (const method of Object.keys(about.methods)) {
  fields.method.append(el("option", { value: method }, METHODS[method]?.[0] ?? method));
}
form.addEventListener("input", refresh);
form.addEventListener("reset", () => setTimeout(refresh));
form.addEventListener("submit", (event) => event.preventDefault());
byId("settings").open = matchMedia("(min-width: 860px)").matches;
refresh();
