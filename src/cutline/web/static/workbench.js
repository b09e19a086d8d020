// One photo's caption, and the tools that change and explain it.

import { ask } from "./api.js";
import { comparison } from "./compare.js";
import { button, el, errorLine, hint, percent, say } from "./dom.js";
import { replay } from "./replay.js";
import { QUICK_METHOD, options } from "./settings.js";
import { carriedLocks, wordsOf } from "./words.js";

const CHOICES_FOR_A_REWRITE = 5;

export class Workbench {
  result = null;
  #locked = new Set();
  #earlier = [];
  #shown = new Set();
  #seed = 0;
  #request = null;
  #panelLife = null;

  /** `onChange(result, isChosen)` hears of each new caption, and whether a person chose it. */
  constructor(photo, onChange, extraTools = []) {
    this.photo = photo;
    this.onChange = onChange;
    this.line = el("p", { className: "caption", ariaLive: "polite" });
    this.error = errorLine();
    this.panel = el("div", { className: "panel", hidden: true });
    this.rewriter = button("Rewrite", () => this.#rewrite(), "primary");
    this.undoer = button("Undo", () => this.#undo(), "quiet");
    this.replayer = button("Replay", () => this.#replay(), "quiet");
    const comparer = button("Compare methods", () => this.#compare(), "quiet");
    this.needCaption = [...extraTools, comparer];
    const tools = [this.rewriter, ...extraTools, this.undoer, this.replayer, comparer];
    this.tools = el("div", { className: "actions" }, ...tools);
    this.element = el(
      "div",
      { className: "workbench" },
      this.line,
      this.error,
      this.tools,
      this.panel,
    );
    this.panel.addEventListener("keydown", (event) => event.key === "Escape" && this.#leavePanel());
    this.#draw();
  }

  /** Caption the photo under the present settings, around any locked words. */
  write() {
    return this.#change((signal) => ask("caption", this.photo, this.#query(), signal));
  }

  /** Take a caption that a person wrote or picked. It shows even if it cannot be explained. */
  adopt(text, isChosen = true) {
    const bare = { text, confidence: null, words: [] };
    const explained = (signal) => ask("explain", this.photo, { text }, signal).catch(() => bare);
    return this.#change(explained, isChosen);
  }

  stop() {
    this.#request?.abort();
    this.#closePanel();
  }

  #query() {
    const query = { ...options(), traced: true };
    if (!this.#locked.size) return query;
    delete query.template;
    return { ...query, text: this.result.text, lock: [...this.#locked] };
  }

  /** The best caption that this photo has not had yet. */
  #rewrite() {
    if (!this.result) return this.write();
    const query = this.#query();
    if (query.method === QUICK_METHOD) query.n = CHOICES_FOR_A_REWRITE;
    else query.seed = ++this.#seed;
    return this.#change(async (signal) => {
      const best = await ask("caption", this.photo, query, signal);
      const others = [best, ...best.others].filter(({ text }) => text !== this.result.text);
      const fresh = others.find(({ text }) => !this.#shown.has(text));
      if (!fresh) this.#shown = new Set([this.result.text]);
      const next = fresh ?? others[0];
      if (!next)
        throw new Error(
          "Cutline found no other caption. Try unlocking a word or changing a setting.",
        );
      return next === best ? best : ask("explain", this.photo, { text: next.text }, signal);
    }, this.#locked.size > 0);
  }

  async #change(fetchResult, isChosen = false) {
    this.stop();
    const request = (this.#request = new AbortController());
    say(this.error, null);
    this.element.ariaBusy = "true";
    try {
      const result = await fetchResult(request.signal);
      if (!request.signal.aborted) this.#show({ ...result, isChosen });
    } catch (error) {
      if (!request.signal.aborted) say(this.error, error.message);
    }
    if (this.#request === request) this.element.ariaBusy = "false";
  }

  #show(result, isUndoing = false) {
    if (this.result && !isUndoing && this.result.text !== result.text)
      this.#earlier.push(this.result);
    this.#locked = carriedLocks(this.result?.words, this.#locked, result.words);
    this.#shown.add(result.text);
    this.result = result;
    this.#draw();
    this.onChange(result, result.isChosen);
  }

  #undo() {
    this.stop();
    this.#show(this.#earlier.pop(), true);
  }

  #draw() {
    const { result } = this;
    const words = result?.words.length
      ? wordsOf(result, (at) => this.#pick(at))
      : [result?.text ?? ""];
    this.line.replaceChildren(...words);
    this.undoer.hidden = !this.#earlier.length;
    this.replayer.hidden = !result?.trace;
    for (const tool of this.needCaption) tool.hidden = !result;
    this.#drawLocks();
  }

  #drawLocks() {
    for (const word of this.line.querySelectorAll(".word")) {
      const isLocked = this.#locked.has(Number(word.dataset.position));
      word.classList.toggle("locked", isLocked);
      word.ariaLabel = isLocked ? `${word.textContent}, locked` : null;
    }
    const label = this.#locked.size ? "Rewrite the rest" : "Rewrite";
    this.rewriter.textContent = this.result ? label : "Write a caption";
  }

  #openPanel(title, contents, opener) {
    this.#closePanel();
    const life = (this.#panelLife = new AbortController());
    const closer = Object.assign(
      button("×", () => this.#leavePanel(), "close"),
      { ariaLabel: "Close" },
    );
    this.panel.replaceChildren(closer, el("h3", { tabIndex: -1 }, title), ...contents(life.signal));
    this.panel.hidden = false;
    this.opener = opener;
    opener.ariaExpanded = "true";
    this.panel.querySelector("h3").focus();
  }

  #closePanel() {
    this.#panelLife?.abort();
    this.panel.hidden = true;
    if (this.opener) this.opener.ariaExpanded = null;
  }

  #leavePanel() {
    this.#closePanel();
    this.opener.focus();
  }

  #replay() {
    this.#openPanel(
      "How the caption was found",
      (signal) => replay(this.result, signal),
      this.replayer,
    );
  }

  #compare() {
    const choose = (result) => this.#change(() => result, true);
    const contents = (signal) => comparison(this.photo, choose, signal);
    this.#openPanel("The same photo, by each method", contents, this.needCaption.at(-1));
  }

  #pick(at) {
    const { text, support } = this.result.words[at];
    const title =
      support === null ? `“${text}”` : `The photo supports “${text}” at ${percent(support)}`;
    const opener = this.line.querySelector(`[data-position="${at}"]`);
    this.#openPanel(title, (signal) => [this.#lockButton(at), this.#offers(at, signal)], opener);
  }

  #lockButton(at) {
    return button(this.#locked.has(at) ? "Unlock this word" : "Lock this word", () => {
      if (!this.#locked.delete(at)) this.#locked.add(at);
      this.#drawLocks();
      this.#leavePanel();
    });
  }

  #offers(at, signal) {
    const place = el(
      "div",
      { className: "offers" },
      el("p", { className: "hint working" }, "Looking for other words…"),
    );
    const query = { ...options(), text: this.result.text, word: at };
    const chip = ({ word, text, gain }) => {
      const choose = () => this.adopt(text).then(() => this.rewriter.focus());
      return Object.assign(
        button(word ?? "Leave this part out", choose, gain > 0 ? "chip better" : "chip"),
        { title: text },
      );
    };
    ask("alternatives", this.photo, query, signal).then(
      ({ alternatives }) => {
        const lead = alternatives.length
          ? "Or say instead, best match first:"
          : "Cutline has no other word for this place.";
        place.replaceChildren(hint(lead), ...alternatives.map(chip));
      },
      (error) => place.replaceChildren(el("p", { className: "error" }, error.message)),
    );
    return place;
  }
}
