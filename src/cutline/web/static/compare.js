// One photo under every method, side by side.

import { about, ask } from "./api.js";
import { button, certainty, el, hint } from "./dom.js";
import { methodName, options } from "./settings.js";
import { wordsOf } from "./words.js";

export function comparison(photo, onChoose, signal) {
  const tiles = Object.keys(about.methods).map((method) => {
    const body = el("div", {}, hint("Waiting…"));
    const tile = el("div", { className: "tile" }, el("h4", {}, methodName(method)), body);
    return { query: { ...options(method), traced: true }, body, tile };
  });

  // One at a time: a browser has only six connections, and the rest of the page needs some.
  (async () => {
    for (const { query, body } of tiles) {
      if (signal.aborted) return;
      body.replaceChildren(el("p", { className: "hint working" }, "Writing…"));
      const began = performance.now();
      try {
        const result = await ask("caption", photo, query, signal);
        const seconds = `${((performance.now() - began) / 1000).toFixed(1)} s`;
        body.replaceChildren(
          el("p", { className: "caption" }, ...wordsOf(result)),
          el("p", { className: "hint" }, certainty(result.confidence), ` ${seconds}`),
          button("Use this", () => onChoose(result)),
        );
      } catch (error) {
        body.replaceChildren(el("p", { className: "error" }, error.message));
      }
    }
  })();

  return [
    hint("The research methods are slow, and download their models the first time."),
    el("div", { className: "tiles" }, ...tiles.map(({ tile }) => tile)),
  ];
}
