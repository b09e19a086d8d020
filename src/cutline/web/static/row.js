// One photo of the folder, with its saved caption.

import { call, previewAddress } from "./api.js";
import { button, captionBox, certainty, el, errorLine, say } from "./dom.js";
import { Workbench } from "./workbench.js";

export class Row {
  #isTyped = false;
  #saving = Promise.resolve();

  /** `photo` is the server's record, kept up to date here. `move(row, by)` shifts the focus. */
  constructor(photo, move, onSaved) {
    this.photo = photo;
    this.onSaved = onSaved;
    this.known = "";
    this.badge = el("span", { role: "status" });
    this.error = errorLine();
    const finish = () => {
      this.save();
      move(this, 1);
    };
    this.box = captionBox(`Caption for ${photo.name}`, finish, () => this.#revert());
    this.box.placeholder = "No caption yet. You can type one.";
    this.box.addEventListener("input", () => {
      this.#isTyped = true;
      this.#drawState();
    });
    this.box.addEventListener("blur", () => {
      if (this.#isTyped && this.isUnsaved) this.save();
      this.#isTyped = false;
    });
    this.box.addEventListener("keydown", (event) => {
      const by = event.altKey && { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!by) return;
      event.preventDefault();
      move(this, by);
    });
    this.saver = button("Save", () => this.save());
    this.refiner = button("Refine with Cutline", () => this.#toggleBench(), "quiet");
    const image = el("img", { alt: "", loading: "lazy", src: previewAddress(photo.name) });
    image.addEventListener("error", () => (image.hidden = true));
    const title = el(
      "p",
      { className: "title" },
      el("span", { className: "name" }, photo.name),
      this.badge,
    );
    const tools = el("div", { className: "actions" }, this.saver, this.refiner);
    this.body = el("div", { className: "body" }, title, this.box, this.error, tools);
    this.element = el(
      "article",
      { className: "sheet card row" },
      el("figure", {}, image),
      this.body,
    );
    this.draw();
  }

  get isUnsaved() {
    return this.box.value.trim() !== this.known;
  }

  /** Show the record, but never over what a person is writing. */
  draw() {
    const text = this.photo.text ?? "";
    if (!this.isUnsaved && this.box.value !== text) this.box.value = text;
    this.known = text.trim();
    say(this.error, this.photo.problem && `This photo was left out: ${this.photo.problem}.`);
    this.#drawState();
  }

  /** Saving an unchanged caption marks it as checked, so that no later run replaces it. */
  save() {
    const text = this.box.value.trim();
    this.#isTyped = false;
    if (!text)
      return (
        this.known && say(this.error, "A caption cannot be empty. Esc brings the old one back.")
      );
    this.#saving = this.#saving.then(async () => {
      if (text === this.known && this.photo.by_hand) return;
      try {
        Object.assign(
          this.photo,
          await call("PUT", "folder/caption", { photo: this.photo.name }, { text }),
        );
      } catch (error) {
        return say(this.error, `Not saved. ${error.message}`);
      }
      if (this.box.value.trim() === text) this.known = text;
      this.draw();
      this.onSaved();
      this.#updateBench();
    });
  }

  #revert() {
    this.box.value = this.known;
    this.draw();
    this.#updateBench();
  }

  #updateBench() {
    const isBehind = this.bench?.result?.text !== this.known;
    if (isBehind && this.known && !this.isUnsaved) this.bench?.adopt(this.known);
  }

  #drawState() {
    const { by_hand: byHand, confidence } = this.photo;
    const badge = (label, kind) => el("span", { className: `badge ${kind}` }, label);
    if (this.isUnsaved) this.badge.replaceChildren(badge("Not saved yet", "middle"));
    else if (byHand) this.badge.replaceChildren(badge("✓ Checked", "checked"));
    else this.badge.replaceChildren(confidence === null ? "" : certainty(confidence));
    this.saver.textContent = this.isUnsaved ? "Save" : "Looks right";
    this.saver.className = this.isUnsaved ? "primary" : "";
    this.saver.hidden = !this.isUnsaved && (byHand || !this.known);
  }

  #toggleBench() {
    const wasOpen = Boolean(this.bench);
    this.bench?.stop();
    this.bench?.element.remove();
    this.bench = null;
    this.refiner.textContent = wasOpen ? "Refine with Cutline" : "Hide the tools";
    if (wasOpen) return;
    this.bench = new Workbench({ name: this.photo.name }, ({ text }) => {
      if (this.#isTyped) return;
      this.box.value = text;
      this.#drawState();
    });
    this.body.append(this.bench.element);
    const text = this.box.value.trim();
    if (text) this.bench.adopt(text);
    else this.bench.write();
  }
}
