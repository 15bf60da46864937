/** From the server's numbers to what the scanner draws. No learning rule lives in the browser. */

/** @import { Arrows, Garden, Scan, Settings } from "./types" */

/** @type {Arrows} */
const PROBABILITIES = { scale: "linear", full: 1, knee: 0 };

/**
 * On a scale made for values up to 10, a probability would hardly move.
 * @param {Scan} scan
 * @param {Pick<Settings, "arrows" | "probability_scale">} settings
 */
export function scaleOf(scan, { arrows, probability_scale }) {
  return scan.probabilities && probability_scale === "linear" ? PROBABILITIES : arrows;
}

/**
 * How much of the longest shaft this value draws, from 0 to 1.
 * @param {number} value
 * @param {Arrows} arrows
 */
export function arrowShare(value, { scale, full, knee }) {
  const size = Math.min(Math.abs(value), full);
  if (scale === "log") return Math.log1p(size / knee) / Math.log1p(full / knee);
  return scale === "sqrt" ? Math.sqrt(size / full) : size / full;
}

/**
 * The scanner as it would be after feedback at this slider position, from -100 to 100.
 * @param {Scan} scan
 * @param {number} position
 * @returns {Scan}
 */
export function previewed(scan, position) {
  const values = [...scan.values];
  const plans = [...scan.plans];
  for (const { tile, knots } of scan.preview ?? []) {
    const index = knots.findLastIndex(([knot]) => knot <= position);
    const [start, low, plan] = knots[index];
    const [end, high] = knots[index + 1] ?? knots[index];
    const along = position === start ? 0 : (position - start) / (end - start);
    values[tile] = low.map((value, action) => value + along * (high[action] - value));
    plans[tile] = plan;
  }
  return { ...scan, values, plans };
}

/**
 * "free" is a tile where any plan will do, and "unjudged" one whose targets are hidden.
 * @param {Garden} garden
 * @param {number} tile
 * @param {number[]} plan
 * @returns {"free" | "unjudged" | "taught" | "untaught"}
 */
export function verdict(garden, tile, plan) {
  if (garden.hides_targets) return "unjudged";
  const targets = garden.targets[tile];
  if (!targets.length) return "free";
  return plan.every((action) => targets.includes(action)) ? "taught" : "untaught";
}
