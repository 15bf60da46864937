/** What a dog adds to a replay: the scanner at the researcher's choice, and each feedback as a mark. */

/** @import { Add, Recording } from "../../types" */
/** @import { Move, Scan, Settings } from "../../../tasks/feedback/types" */
/** @typedef {{scans: Scan[], given: (number | null)[], most: number}} Lesson */

import { add, find } from "../../../participant/dom.js";

/** @type {Add<Recording<Settings, Move, Lesson, number[] | null>>} */
export default function additions({ element, redraw }) {
  const choices = add(element, "div", "row");
  const [before, reveal] = [
    "Scanner before the feedback",
    "Show the scanner, which this person never saw",
  ].map((words) => {
    const label = add(choices, "label", "tick");
    const box = Object.assign(add(label, "input"), { type: "checkbox", onchange: redraw });
    label.append(` ${words}`);
    return { label, box };
  });

  return {
    show({ scene, remarks }, index) {
      const isHidden = scene.scanner === "hidden" && !reveal.box.checked;
      reveal.label.hidden = scene.scanner !== "hidden";
      before.label.hidden = isHidden;
      const { scans } = remarks.data;
      const scanner = scans[index + Number(!before.box.checked)] ?? scans.at(-1);
      return { scene: { ...scene, scanner: isHidden ? "hidden" : "after" }, view: { scanner } };
    },
    row({ remarks, review }, index, row) {
      const track = add(find(".marks", row), "span");
      const marks = { optimal: review?.data?.[index], given: remarks.data.given[index] };
      for (const [name, value] of Object.entries(marks)) {
        if (typeof value !== "number") continue;
        add(track, "span", `${name}-mark`).style.setProperty(
          "--value",
          String(value / remarks.data.most),
        );
      }
      const regret = row.querySelector(".regret");
      regret?.classList.add(Number(regret.textContent) > 0 ? "costly" : "muted");
    },
  };
}
