/** Keeps #live-view as the server draws it. */

import { find } from "../participant/dom.js";
import { follow } from "./live.js";

/**
 * Change only what differs, so that focus, selections and clicks under way survive an update.
 * @param {Node} shown
 * @param {Node} wanted
 */
function patchChildren(shown, wanted) {
  const [before, after] = [[...shown.childNodes], [...wanted.childNodes]];
  for (const extra of before.slice(after.length)) extra.remove();
  after.forEach((node, index) => {
    const old = before[index];
    if (!old) shown.appendChild(node);
    else if (old.isEqualNode(node)) return;
    else if (old.hasChildNodes() && old.cloneNode().isEqualNode(node.cloneNode()))
      patchChildren(old, node);
    else old.replaceWith(node);
  });
}

follow((/** @type {{html: string}} */ { html }) => {
  // The server's templates have escaped everything that anybody typed.
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  patchChildren(find("#live-view"), template.content);
});
