// The folder: its captions, least certain first, and the job that writes those it lacks.

import { about, call, reworded } from "./api.js";
import { byId, counted, el, say } from "./dom.js";
import { Row } from "./row.js";
import { options } from "./settings.js";

const PAGE = 30;
const POLL_MILLISECONDS = 400;
const byName = new Intl.Collator(undefined, { numeric: true });
const rows = new Map(); // Made when a photo is first shown, and kept so that no edit is lost.
let photos = new Map();
let listed = [];
let job = { running: false };

function rowFor(photo) {
  if (!rows.has(photo.name)) rows.set(photo.name, new Row(photo, move, drawOverview));
  return rows.get(photo.name);
}

function move(row, by) {
  const at = listed.indexOf(row.photo) + by;
  if (at >= byId("rows").childElementCount) showMore();
  if (!listed[at]) return;
  const next = rowFor(listed[at]);
  next.box.focus({ preventScroll: true });
  next.element.scrollIntoView({ block: "center" });
}

function showMore() {
  const shown = byId("rows").childElementCount;
  byId("rows").append(...listed.slice(shown, shown + PAGE).map((photo) => rowFor(photo).element));
  byId("more").hidden = shown + PAGE >= listed.length;
}

function drawList() {
  const sought = byId("search").value.trim().toLowerCase();
  listed = [...photos.values()].filter(({ name, text }) =>
    `${name} ${text ?? ""}`.toLowerCase().includes(sought),
  );
  if (byId("order").value === "name") listed.sort((a, b) => byName.compare(a.name, b.name));
  byId("rows").replaceChildren();
  byId("no-rows").hidden = listed.length > 0;
  showMore();
}

function drawOverview() {
  const all = [...photos.values()];
  const count = (test) => all.filter(test).length;
  const missing = count(({ text, problem }) => text === null && !problem);
  const checked = count(({ by_hand: byHand }) => byHand);
  const unchecked = count(({ text, by_hand: byHand }) => text !== null && !byHand);
  const parts = {
    "to check": unchecked,
    checked,
    "without a caption": missing,
    "left out": count(({ problem }) => problem),
  };
  const figures = Object.entries(parts)
    .filter(([, number]) => number)
    .map(([label, number]) => `${number.toLocaleString()} ${label}`);
  byId("folder-counts").textContent = [counted(all.length, "photo"), ...figures].join(" · ");
  say(byId("job-start"), !job.running && missing ? `Caption ${counted(missing, "photo")}` : null);
  byId("job-redo").hidden = job.running || !unchecked;
  byId("job-stop").hidden = byId("job-progress").hidden = !job.running;
  if (job.running)
    Object.assign(byId("job-progress"), {
      max: job.total,
      value: job.done + job.skipped + job.failed,
    });
}

function drawNotes(more) {
  const notes = [...about.folder.notes, ...more];
  byId("folder-notes").replaceChildren(...notes.map((note) => el("li", {}, note)));
}

function take(record) {
  const photo = Object.assign(photos.get(record.name) ?? {}, record);
  rows.get(photo.name)?.draw();
  return photo;
}

/** The order stays as it is while a person is at work in the list. */
async function load() {
  const records = (await call("GET", "folder")).photos;
  const withProblem = (record) => ({
    ...record,
    problem: record.problem ?? (record.text === null ? photos.get(record.name)?.problem : null),
  });
  photos = new Map(records.map((record) => [record.name, take(withProblem(record))]));
  if (!byId("rows").contains(document.activeElement)) drawList();
  drawOverview();
}

async function follow() {
  for (let since = 0; ; await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS))) {
    job = await call("GET", "folder/job", { since });
    since += job.photos.length;
    for (const record of job.photos) {
      if (!photos.get(record.name)?.by_hand) take(record);
    }
    drawOverview();
    if (!job.running) break;
  }
  await load();
  drawNotes(job.notes.filter((note) => !note.startsWith("kept "))); // The counts show those.
  if (job.error?.includes("made with other options")) {
    throw new Error(
      "The saved captions were written with other settings. Use the same ones, or choose “Caption all again”.",
    );
  }
  if (job.error) throw new Error(reworded(job.error));
}

async function reporting(action) {
  say(byId("job-error"), null);
  try {
    await action();
  } catch (error) {
    say(byId("job-error"), error.message);
  }
}

async function start(redo) {
  const question =
    "Write new captions with the present settings? Those that you have checked stay as they are.";
  if (redo && !confirm(question)) return;
  await call("POST", "folder/job", { ...options(), redo });
  await follow();
  if (redo && !job.done && job.skipped === job.total)
    throw new Error("The captions already follow these settings. Change one first.");
}

export const hasUnsaved = () => [...rows.values()].some((row) => row.isUnsaved);

export function review() {
  const { name, outputs } = about.folder;
  byId("folder-name").textContent = name;
  byId("folder-outputs").textContent =
    `Captions are saved in ${outputs.join(" and ")}. Your photos are never changed.`;
  drawNotes([]);
  byId("job-start").onclick = () => reporting(() => start(false));
  byId("job-redo").onclick = () => reporting(() => start(true));
  byId("job-stop").onclick = () => reporting(() => call("DELETE", "folder/job"));
  byId("more").onclick = showMore;
  byId("search").oninput = drawList;
  byId("order").onchange = () => reporting(load);
  new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && showMore()).observe(
    byId("more"),
  );
  return reporting(async () => {
    await load();
    if ((await call("GET", "folder/job", { since: Number.MAX_SAFE_INTEGER })).running)
      await follow();
  });
}
