// All of the playback's elements are made here. A string always becomes text, and never markup.

/* exported element, button, withCode, counted, listOfRanges */

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function button(attributes, onClick, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", onClick);
  return made;
}

// What stands between backticks becomes code, as it does in Markdown.
function withCode(text) {
  return text.split("`").map((part, index) => index % 2 === 1 ? element("code", {}, part) : part);
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// [0, 1, 2, 5] becomes "0–2, 5".
function listOfRanges(numbers) {
  const ranges = [];
  for (const number of numbers) {
    if (ranges.at(-1)?.last === number - 1) ranges.at(-1).last = number;
    else ranges.push({ first: number, last: number });
  }
  return ranges.map(({ first, last }) => first === last ? `${first}` : `${first}–${last}`).join(", ");
}
