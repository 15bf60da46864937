/** The picture on the first and last pages. It shows no garden, since conditions may differ. */

import { DOG, dogNumbered, portrait } from "../scene/animals.js";
import { at, canvas } from "../scene/drawing.js";
import { BUSH, backdrop, HOUSE } from "../scene/scenery.js";

const VIEW = [0, -62, 480, 130];

/** @type {(number: number, x: number, y: number) => string} */
const dog = (number, x, y) => at([x, y], `<g data-coat="${dogNumbered(number).coat}">${DOG}</g>`);

for (const element of document.querySelectorAll(".welcome")) {
  canvas(element, "", VIEW).innerHTML = [
    backdrop(VIEW),
    at([22, 2], BUSH),
    at([452, 6], BUSH),
    at([388, 10], HOUSE, "scale(1.1)"),
    dog(3, 84, 46),
    dog(2, 178, 54),
    dog(1, 276, 48),
  ].join("");
}

for (const result of document.querySelectorAll("[data-dog]")) {
  result.insertAdjacentHTML("afterbegin", portrait(Number(result.getAttribute("data-dog"))));
}
