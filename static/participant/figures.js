/** Draws the task's pictures on a page that is read or filled in. */

import { drawFigures } from "./kind.js";

drawFigures(document);
