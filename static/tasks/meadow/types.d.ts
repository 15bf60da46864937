/** What the server says of the meadow: `scene` and `view` in teaching/demonstration/meadow/task.py. */

export type Colour = "orange" | "purple" | "blue";
export type Ground = Colour | "white" | "goal";
export type Move = "up" | "down" | "left" | "right";

export interface Settings {
  watched: boolean;
  practice: number;
}

export interface Walk {
  part: "told" | "explore" | "recall";
  rows: string[];
  /** A letter for each move so far. */
  route: string;
  /** Only where the walker is told. */
  dangerous?: Colour[];
  /** Only while exploring: for the last step, and for the round so far. */
  gained?: number;
  points?: number;
}
