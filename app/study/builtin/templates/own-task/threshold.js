// Draws the task of threshold.py. Pawlab calls this once a page, live or in a replay.

export default function ({ scene, stage, controls, badge, answer, add, t, plural }) {
  badge.innerHTML = `<svg viewBox="0 0 40 40" width="42" height="42" aria-hidden="true">
    <path d="M20 4v7" stroke="#34506b" stroke-width="2"/><circle cx="20" cy="4" r="3" fill="#e8833a"/>
    <rect x="5" y="11" width="30" height="25" rx="8" fill="#9cc3e6" stroke="#34506b" stroke-width="2"/>
    <path d="M14 20v3M26 20v3M15 29q5 3 10 0" fill="none" stroke="#34506b" stroke-width="3" stroke-linecap="round"/></svg>`;
  const key = add(controls, "p", "muted");
  const row = add(stage, "div", "cards");
  const cards = Array.from({ length: scene.cards }, (_, index) => {
    const place = add(row, "div");
    const card = add(place, "button");
    add(card, "i").style.width = `${20 + (66 * index) / scene.cards}%`;
    card.onclick = () => card.ariaDisabled === "false" && answer(index + 1);
    return { size: index + 1, card, label: add(card, "span"), thought: add(place, "p") };
  });

  function draw({ limit, shown, mind }) {
    key.textContent = mind ? t("Under each card is what the robot thinks. A ? means unsure.") : "";
    for (const { size, card, label, thought } of cards) {
      label.textContent = size <= limit ? t("Can lift") : t("Too big");
      card.className = size <= limit ? "light" : "heavy";
      card.ariaLabel = t("Ball {size}: {label}", { size, label: label.textContent });
      card.ariaDisabled = String(shown.includes(size));
      thought.textContent = !mind ? "" : size <= mind.lifts ? "✓" : size >= mind.too_big ? "✗" : "?";
      thought.className = thought.textContent === "?" ? "unsure" : "";
    }
  }

  return {
    show(turn) {
      draw(turn);
      const unsure = turn.mind && turn.mind.too_big - turn.mind.lifts - 1;
      if (!unsure) return t("Show the robot a card.");
      return plural("The robot is unsure of {count} ball.", "The robot is unsure of {count} balls.", unsure);
    },
    end(outcome) {
      draw(outcome);
      const caption = outcome.success ? t("The robot knows what it can lift.") : t("The robot is still unsure.");
      return { caption, verdict: plural("You showed it {count} card.", "You showed it {count} cards.", outcome.steps) };
    },
    counter: (round, rounds) => t("Robot {round} of {rounds}", { round, rounds }),
    onward: () => t("Next robot"),
  };
}

export const style = `
.cards { display: grid; grid-template-columns: repeat(6, 1fr); gap: .4rem; max-width: 38rem; margin: auto; }
.cards button { width: 100%; display: grid; grid-template-rows: clamp(2.6rem, 11vw, 5.2rem) auto; place-items: end center;
  gap: .3rem; padding: .4rem 0; border: 2px solid; border-radius: .7rem; font: 600 clamp(.65rem, 2vw, .85rem) var(--font); cursor: pointer; }
.cards .light { color: #1d6b3c; background: #e6f5ea; }
.cards .heavy { color: #9a3412; background: #fdeee3; }
.cards [aria-disabled="true"] { background: none; border-style: dashed; cursor: default; }
.cards i { aspect-ratio: 1; border-radius: 50%; background: radial-gradient(circle at 35% 30%, #fff, currentColor 75%); }
.cards p { width: 2rem; height: 2rem; margin: .3rem auto; border-radius: 50%; font: 700 1.2rem/2rem var(--font); text-align: center; }
.cards .unsure { background: #ffe08a; }`;
