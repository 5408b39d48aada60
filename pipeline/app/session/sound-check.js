// Before the eyes close: each sound, with what it means.

const GLIDE_MS = 2500;
const SOUNDS = [
  ["rest", "Two falling notes", "rest begins"],
  ["task", "Three equal notes", "a task begins"],
  ["train", "Four rising notes", "the training begins"],
  [1, "A chord", "you are rewarded"],
  [0, "Rain", "you are not"],
  ["pause", "One note", "a break"],
  ["trouble", "A low wobble", "something is wrong, so open your eyes"],
  ["end", "Five falling notes", "the end"],
];

// `play` sounds a tune by its name, `hold` keeps the feedback at a level, and `hold(null)` lets it go.
export function soundCheck(list, play, hold) {
  let timer = null;
  list.replaceChildren(...SOUNDS.map(([what, name, meaning]) => {
    const item = document.createElement("li"), button = Object.assign(document.createElement("button"), { type: "button", textContent: name });
    button.addEventListener("click", () => {
      clearTimeout(timer);
      hold(typeof what === "number" ? what : null);
      if (typeof what === "number") timer = setTimeout(() => hold(null), GLIDE_MS);
      else play(what);
    });
    item.append(button, ` ${meaning}`);
    return item;
  }));
}
