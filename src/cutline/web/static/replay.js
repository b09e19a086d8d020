// A search, played back from its trace.

import { button, counted, el, hint } from "./dom.js";

const LONGEST_PLAY = 20_000; // Milliseconds, however many steps there are.

function sentenceOf(step) {
  const words = step.sentence.split(" ");
  return words.flatMap((word, at) => [at === step.slot ? el("mark", {}, word) : word, " "]);
}

export function replay({ text, trace }, signal) {
  if (!trace?.length)
    return [hint("The first draft needed no change, so there is nothing to replay.")];
  const sentence = el("p", { className: "replayed" });
  const verdict = el("p", { className: "hint" });
  const slider = el("input", {
    type: "range",
    min: 0,
    max: trace.length,
    value: 0,
    ariaLabel: "Step",
  });
  const toggle = button("Pause", () => (timer ? pause() : play()));
  let timer;

  function draw() {
    const at = slider.valueAsNumber;
    const step = trace[at];
    sentence.classList.toggle("rejected", Boolean(step && !step.accepted));
    sentence.replaceChildren(...(step ? sentenceOf(step) : [text]));
    if (!step) {
      const kept = trace.filter((each) => each.accepted).length;
      verdict.replaceChildren(el("span", { className: "badge high" }, "Result"));
      verdict.append(` ${counted(trace.length, "idea")} tried, ${kept.toLocaleString()} kept`);
      return;
    }
    const scores = Object.entries(step.scores).map(
      ([name, score]) => `${name} ${+score.toFixed(3)}`,
    );
    verdict.replaceChildren(
      el(
        "span",
        { className: `badge ${step.accepted ? "high" : "low"}` },
        step.accepted ? "Kept" : "Rejected",
      ),
      ` ${[`Step ${at + 1} of ${trace.length}`, ...scores].join(" · ")}`,
    );
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    toggle.textContent = "Play";
  }

  function play() {
    if (slider.valueAsNumber === trace.length) slider.value = 0;
    const delay = Math.max(60, Math.min(1100, LONGEST_PLAY / trace.length));
    toggle.textContent = "Pause";
    timer = setInterval(() => {
      slider.valueAsNumber += Math.ceil((delay * trace.length) / LONGEST_PLAY - 0.01);
      if (slider.valueAsNumber === trace.length) pause();
      draw();
    }, delay);
    draw();
  }

  slider.addEventListener("input", () => {
    pause();
    draw();
  });
  signal.addEventListener("abort", pause);
  play();
  if (matchMedia("(prefers-reduced-motion)").matches) pause();
  return [sentence, verdict, el("div", { className: "player" }, toggle, slider)];
}
