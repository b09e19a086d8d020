// The two views, and the way between them.

import { about } from "./api.js";
import { byId } from "./dom.js";
import * as dropped from "./dropped.js";
import * as folder from "./review.js";

function showView() {
  const view = about.folder && location.hash !== "#photos" ? "folder" : "photos";
  for (const link of document.querySelectorAll("nav a")) {
    const isCurrent = link.hash === `#${view}`;
    link.ariaCurrent = isCurrent ? "page" : null;
    byId(link.hash.slice(1)).hidden = !isCurrent;
  }
  dropped.refresh();
}

addEventListener("hashchange", showView);
addEventListener("beforeunload", (event) => {
  if (dropped.hasUnsaved() || folder.hasUnsaved()) event.preventDefault();
});
document.querySelector("nav").hidden = !about.folder;
showView();
if (about.folder) folder.review();
