// Photos that were dropped, pasted or chosen. They live in this tab alone.

import { about, converted } from "./api.js";
import { button, byId, captionBox, certainty, el, say } from "./dom.js";
import { form } from "./settings.js";
import { Workbench } from "./workbench.js";

const AT_ONCE = 4; // Of a browser's six connections, this leaves two for clicks.
const cards = new Set();
const waiting = new Set();
let writing = 0;

class Card {
  isUnsaved = false;

  constructor(file) {
    this.file = file;
    this.badge = el("span");
    this.box = captionBox(
      `Caption for ${file.name}`,
      () => this.box.blur(),
      () => this.#stopEditing(false),
    );
    this.box.addEventListener("blur", () => this.#stopEditing(true));
    this.box.hidden = true;
    const copier = button("Copy", () => this.#copy(copier));
    const tools = [button("Edit", () => this.#edit()), copier];
    this.bench = new Workbench(
      { name: file.name, file },
      (...change) => this.#changed(...change),
      tools,
    );
    this.bench.line.after(this.box);
    this.bench.element.ariaBusy = "true";
    const remover = Object.assign(
      button("×", () => this.#remove(), "close"),
      { ariaLabel: `Remove ${file.name}` },
    );
    const title = el(
      "p",
      { className: "title" },
      el("span", { className: "name" }, file.name),
      this.badge,
    );
    this.image = el("img", {
      alt: "",
      loading: "lazy",
      decoding: "async",
      src: URL.createObjectURL(file),
    });
    this.image.addEventListener("error", () => this.#convertImage(), { once: true });
    const body = el("div", { className: "body" }, title, this.bench.element);
    this.element = el(
      "article",
      { className: "sheet card" },
      el("figure", {}, this.image),
      body,
      remover,
    );
  }

  get isTooLarge() {
    return this.file.size > about.largest_upload;
  }

  async write() {
    if (!this.isTooLarge) return this.bench.write();
    say(
      this.bench.error,
      `This file is larger than the limit of ${about.largest_upload / 1e6} MB.`,
    );
    this.bench.element.ariaBusy = "false";
  }

  /** For formats that the browser cannot show, such as HEIC, TIFF and RAW. */
  async #convertImage() {
    URL.revokeObjectURL(this.image.src);
    this.image.hidden = true;
    const jpeg = !this.isTooLarge && (await converted("preview", this.file).catch(() => null));
    if (jpeg) Object.assign(this.image, { src: URL.createObjectURL(jpeg), hidden: false });
    else this.element.classList.add("unreadable");
  }

  #changed(result, isChosen) {
    this.isUnsaved = isChosen;
    this.image.alt = result.text;
    this.badge.replaceChildren(result.confidence === null ? "" : certainty(result.confidence));
  }

  #edit() {
    this.bench.stop();
    Object.assign(this.box, { value: this.bench.result.text, hidden: false });
    this.bench.line.hidden = true;
    this.box.focus();
  }

  #stopEditing(keep) {
    if (this.box.hidden) return;
    this.box.hidden = true;
    this.bench.line.hidden = false;
    const text = this.box.value.trim();
    if (keep && text && text !== this.bench.result.text) this.bench.adopt(text);
  }

  async #copy(copier) {
    try {
      await navigator.clipboard.writeText(this.bench.result.text);
    } catch {
      this.#edit(); // Without a clipboard, as over plain HTTP, the text is offered for copying.
      return this.box.select();
    }
    this.isUnsaved = false;
    copier.textContent = "Copied";
    setTimeout(() => (copier.textContent = "Copy"), 1500);
  }

  #remove() {
    this.bench.stop();
    cards.delete(this);
    waiting.delete(this);
    URL.revokeObjectURL(this.image.src);
    this.element.remove();
    refresh();
  }
}

function write(more = []) {
  for (const card of more) waiting.add(card);
  for (const card of waiting) {
    if (writing === AT_ONCE) return;
    waiting.delete(card);
    writing += 1;
    card.write().finally(() => {
      writing -= 1;
      write();
    });
  }
}

function applySettings() {
  const isOwn = (card) => card.bench.result?.isChosen;
  const question = "Rewrite the captions that you changed yourself too? Cancel keeps those.";
  const keepsOwn = [...cards].some(isOwn) && !confirm(question);
  write([...cards].filter((card) => !(keepsOwn && isOwn(card))));
}

function add(files) {
  if (!files.length) return;
  location.hash = "photos";
  const added = files.map((file) => new Card(file));
  for (const card of added) cards.add(card);
  byId("cards").prepend(...added.map((card) => card.element));
  write(added);
  refresh();
}

/** The files under a dropped file or folder, less those in a folder that are plainly no photos. */
async function filesIn(entry, isInFolder = false) {
  if (entry.isFile) {
    const file = await new Promise((resolve) => entry.file(resolve, () => resolve(null)));
    const extensions = byId("chooser").accept.split(",");
    const isPhoto =
      file?.type.startsWith("image/") ||
      extensions.some((end) => entry.name.toLowerCase().endsWith(end));
    return file && (isPhoto || !isInFolder) ? [file] : [];
  }
  const [reader, entries] = [entry.createReader(), []];
  for (
    let part;
    (part = await new Promise((resolve) => reader.readEntries(resolve, () => resolve([])))).length;
  ) {
    entries.push(...part.filter(({ name }) => !name.startsWith(".")));
  }
  entries.sort((a, b) => a.name.localeCompare(b.name));
  return (await Promise.all(entries.map((each) => filesIn(each, true)))).flat();
}

async function download() {
  const captioned = [...cards].filter((card) => card.bench.result);
  const rows = captioned.map(({ file, bench: { result } }) => ({
    name: file.name,
    text: result.text,
    confidence: result.confidence ?? 1,
  }));
  try {
    const href = URL.createObjectURL(await converted("csv", JSON.stringify(rows)));
    el("a", { href, download: "captions.csv" }).click();
    for (const card of captioned) card.isUnsaved = false;
    say(byId("page-error"), null);
  } catch (error) {
    say(byId("page-error"), error.message);
  }
}

export function refresh() {
  byId("photos").classList.toggle("filled", cards.size > 0);
  byId("photos-bar").hidden = !cards.size;
  byId("apply").hidden = !cards.size || byId("photos").hidden;
}

export const hasUnsaved = () => [...cards].some((card) => card.isUnsaved);

byId("chooser").addEventListener("change", ({ target }) => {
  add([...target.files]);
  target.value = "";
});
byId("download").addEventListener("click", download);
form.addEventListener("submit", () => byId("photos").hidden || applySettings());
addEventListener(
  "paste",
  ({ clipboardData }) =>
    clipboardData.types.includes("text/plain") || add([...clipboardData.files]),
);
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", async (event) => {
  document.body.classList.remove("dragging");
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  if (!items.length) return;
  event.preventDefault();
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
  });
  add((await Promise.all(found)).flat());
});
