/** What the meadow adds to a replay: the best showing of the same length, walked in step. */

/** @import { Add, Recording } from "../../types" */
/** @import { Settings, Walk } from "../../../tasks/meadow/types" */

import { add } from "../../../participant/dom.js";
import { drawField } from "../../../tasks/meadow/field.js";

/** @type {Add<Recording<Settings, Walk, null, string | null>>} */
export default function additions({ element }) {
  const figure = add(element, "figure", "best-showing");
  const showField = drawField(figure);
  const caption = add(figure, "figcaption");

  return {
    show({ turns, review }, index) {
      const best = review?.data;
      figure.hidden = !best;
      if (!best) return undefined;
      showField({ ...turns[0], route: best.slice(0, index) });
      caption.textContent = `The best showing of this length: ${[...best].join(" ")}`;
      return undefined;
    },
  };
}
