/** What Taxi adds to a replay: the lesson's route beside a shortest one, and the robot's cards. */

/** @import { Add, Recording } from "../../types" */
/** @import { Mind, Moment, Robot, Settings } from "../../../tasks/taxi/types" */
/** @typedef {{robot: Robot, minds: Mind[]}} Thoughts */
/** @typedef {{waste: number[], shortest: Moment[]}} Review */

import { add } from "../../../participant/dom.js";
import { Town } from "../../../tasks/taxi/town.js";

/**
 * One line for each move, and a dot for each step on the spot. The route drifts as the lesson goes
 * on, so that a second pass lies beside the first.
 * @param {Town} town
 * @param {Moment[]} moments
 * @param {number} shown How many of its steps have been taken.
 * @param {number[]} waste
 */
function route(town, moments, shown, waste = []) {
  const points = moments.map(({ taxi }, step) => {
    const drift = 64 * (step / Math.max(moments.length - 1, 1) - 0.5);
    const [x, y] = town.centre(taxi);
    return [x + drift, y + drift];
  });
  const marks = moments.slice(1).map(({ taxi, worked }, step) => {
    const look = `class="${waste[step] ? "wasted" : ""} ${step < shown ? "" : "ahead"}"`;
    const [x, y] = points[step + 1];
    const stayed = String(taxi) === String(moments[step].taxi);
    const dot = `<circle ${look} cx="${x}" cy="${y}" r="10" data-worked="${worked}"/>`;
    return [`<path ${look} d="M${points[step]}L${x},${y}"/>`, stayed ? dot : ""];
  });
  const dots = marks.map(([, dot]) => dot).join("");
  return `<g class="route">${marks.map(([line]) => line).join("")}${dots}</g>`;
}

/**
 * @param {Element} parent
 * @param {string} title
 * @param {number} size
 * @param {Moment[]} moments
 * @param {number} index
 * @param {number[]} [waste]
 */
function drawLesson(parent, title, size, moments, index, waste) {
  const figure = add(parent, "figure");
  add(figure, "figcaption", "", `${title}: ${moments.length - 1} steps`);
  const town = new Town(add(figure, "div", "taxi-ground"), size);
  town.show({ ...moments[Math.min(index, moments.length - 1)], mind: null });
  town.trail.innerHTML = route(town, moments, index, waste);
}

/** @type {Add<Recording<Settings, Moment, Thoughts, Review | null>>} */
export default function additions({ element, redraw }) {
  const label = add(add(element, "div", "row"), "label", "tick");
  const reveal = Object.assign(add(label, "input"), { type: "checkbox", onchange: redraw });
  label.append(" Show the robot's cards, which this person never saw");
  const lessons = add(element, "div", "taxi-lessons");
  const key = "A solid dot is a pickup or dropoff, a hollow one a failure, and red marks waste.";
  add(element, "p", "hint", key);

  return {
    show({ scene, turns, outcome, remarks, review }, index) {
      const moments = outcome ? [...turns, outcome] : turns;
      lessons.replaceChildren();
      drawLesson(lessons, "This lesson", scene.size, moments, index, review?.data?.waste);
      if (review?.data)
        drawLesson(lessons, "A shortest lesson", scene.size, review.data.shortest, index);
      label.hidden = Boolean(scene.robot);
      if (!reveal.checked) return undefined;
      const { robot, minds } = remarks.data;
      return { scene: { ...scene, robot }, view: { mind: minds[index] } };
    },
    row(_played, _index, row) {
      const waste = row.querySelector(".waste");
      waste?.classList.add(Number(waste.textContent) > 0 ? "costly" : "muted");
    },
  };
}
