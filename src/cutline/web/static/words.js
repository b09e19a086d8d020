// A caption as words, each underlined by how much the photo supports it.

import { el, level, percent } from "./dom.js";

/** `onPick(position)` makes the words buttons. */
export function wordsOf(result, onPick) {
  return result.words
    .flatMap((word, at) => {
      if (word.is_punctuation) return [word.text];
      const element = onPick
        ? el("button", { type: "button", className: "word", onclick: () => onPick(at) }, word.text)
        : el("span", { className: "word" }, word.text);
      element.dataset.position = at;
      if (word.support !== null) {
        element.classList.add(level(word.support));
        element.style.setProperty("--support", percent(Math.max(word.support, 0.12)));
        element.title = `Support from the photo: ${percent(word.support)}`;
      }
      return [at ? " " : "", element];
    })
    .concat(result.text.endsWith(".") ? ["."] : []);
}

/** Where the words that were locked in one caption stand in the next. */
export function carriedLocks(before, locked, after) {
  const parts = (word) => word.text.toLowerCase().split(" ");
  const carried = new Set();
  const places = after.flatMap((word, at) => parts(word).map((part) => ({ part, at })));
  let from = 0;
  for (const part of [...locked].sort((a, b) => a - b).flatMap((at) => parts(before[at]))) {
    const found = places.findIndex((place, index) => index >= from && place.part === part);
    if (found < 0) continue;
    carried.add(places[found].at);
    from = found + 1;
  }
  return carried;
}
