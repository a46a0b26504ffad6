// playback_test.cpp adds this to a page, to use its playback as a reader would.

const answers = [];
const all = selector => [...document.querySelectorAll(`#playback :is(${selector})`)];
const count = selector => all(selector).length;
const say = (...things) => answers.push(...things);
const click = selector => all(selector)[0].click();
const story = () => all(".story")[0].textContent;

function text(selector) {
  const walker = document.createTreeWalker(all(selector)[0], NodeFilter.SHOW_TEXT), parts = [];
  while (walker.nextNode()) parts.push(walker.currentNode.data.trim());
  return parts.join(" ");
}

function press(key) {
  all("[type=range]")[0].dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

function choose(kernel) {
  all("select")[0].selectedIndex = kernel;
  all("select")[0].dispatchEvent(new Event("change"));
}

function answer(questions) {
  try {
    questions();
  } catch (error) {
    say(error);
  }
  document.body.appendChild(document.createElement("output")).textContent = answers.join(" | ");
}
