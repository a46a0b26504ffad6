// This file puts a playback's views together, and keeps them all at the same moment.
//
// The page's address may end in #line=12, which opens it at the first run of that line. `&banks`
// shows the banks, and `&alone` hides the rest of the page, for a frame in the book.

/* global element, button, withCode, counted, unpackCells, stateAt, findMoment, marksOf, sourceView, gridsView, lanesView, controlsView */

function findingView(playback, goTo) {
  const { title, isError, notes } = playback.finding;
  const rows = notes.map(note => {
    const mark = marksOf(playback).find(one => one.note === note);
    const words = element("span", {}, element("code", {}, note.where), " ", ...withCode(note.text));
    if (!mark) return element("li", { class: "unmarked" }, words);
    const letter = element("span", { class: "letter" }, mark.letter);
    if (mark.moment < 0) return element("li", {}, letter, words, " (before the recorded part)");
    return element("li", {}, button({ title: "Go to this moment" }, () => goTo(mark.moment), letter, words));
  });
  return element("div", { class: "finding-card" }, element("b", {}, isError ? "" : "warning: ", ...withCode(title)), element("ul", {}, ...rows));
}

function helpView(playback) {
  const key = name => element("kbd", {}, name);
  const limit = counted(playback.mostMoments, "moment");
  const extent = playback.momentsBefore > 0 ? "The block runs for longer, so this is the part around the finding."
    : playback.hasMomentsAfter ? "The block runs for longer, so its end is left out." : "This one is whole.";
  return element("div", { class: "help" },
    ...playback.remarks.map(remark => element("p", {}, element("b", {}, remark))),
    element("p", {}, key("←"), key("→"), " move by one moment, ", key("↑"), key("↓"), " stay with one warp, and ",
      key("Page Up"), key("Page Down"), " go to a barrier. A line's number goes to its next run."),
    element("p", {}, "In a moment, one warp runs one line. All values are from just after that, and ? is one that is not set. ",
      "Here a warp runs on until it has to wait. A GPU may mix the warps in any other order. ",
      `A playback holds at most ${limit}, and ${playback.mostBytes / 1e6} MB of values. ${extent}`));
}

function openingMoment(playback, wishes) {
  const atLine = findMoment(playback, -1, 1, moment => `${playback.lines[moment.line].number}` === wishes.get("line"));
  return atLine ?? Math.max(0, ...marksOf(playback).map(mark => mark.moment));
}

function mountPlayer(place, playback, wishes) {
  unpackCells(playback);
  let position = 0;
  function goTo(target) {
    position = target;
    const state = stateAt(playback, position);
    for (const view of views) view.show(state);
  }
  function goToLine(line) {
    const runsIt = moment => moment.line === line;
    goTo(findMoment(playback, position, 1, runsIt) ?? findMoment(playback, -1, 1, runsIt));
  }

  const controls = controlsView(playback, goTo), grids = gridsView(playback);
  const panels = [sourceView(playback, goToLine), grids, lanesView(playback)].filter(view => view !== null);
  const views = [controls, ...panels];
  const root = element("div", { class: "player", tabindex: -1 }, ...playback.finding ? [findingView(playback, goTo)] : [], controls.root,
    element("div", { class: grids ? "panels" : "panels without-grids" }, ...panels.map(view => view.root)), helpView(playback));

  // A grid and the table of lanes have their own use for the arrow keys.
  root.addEventListener("keydown", event => {
    const isModified = event.altKey || event.ctrlKey || event.metaKey;
    if (!isModified && !event.target.matches(".grid, .lanes-frame") && controls.pressKey(event)) event.preventDefault();
  });
  place.replaceChildren(root);
  goTo(openingMoment(playback, wishes));
  if (wishes.has("banks")) root.querySelector("[name=banks]")?.click();
}

function mountPlaybacks() {
  const section = document.getElementById("playback");
  const playbacks = JSON.parse(document.getElementById("playback-data").textContent);
  const wishes = new URLSearchParams(location.hash.slice(1));
  document.body.classList.toggle("playback-alone", wishes.has("alone"));

  const titleOf = playback => `${playback.kernel}${playback.shape}, block ${playback.block} of launch ${playback.launch}`;
  const place = element("div");
  const chooser = element("select", { "aria-label": "Kernel" }, ...playbacks.map(playback => element("option", {}, titleOf(playback))));
  chooser.addEventListener("change", () => mountPlayer(place, playbacks[chooser.selectedIndex], wishes));
  section.append(element("p", { class: "subject" }, playbacks.length > 1 ? chooser : titleOf(playbacks[0])), place);
  mountPlayer(place, playbacks[0], wishes);

  // Without a finding, the playback comes after the estimates, which may be long.
  function jumpToPlayback() {
    section.scrollIntoView();
    section.querySelector("[type=range]").focus({ preventScroll: true });
  }
  if (!playbacks[0].finding) document.querySelector("h1").after(button({ id: "to-playback" }, jumpToPlayback, "Go to the playback ↓"));
}

mountPlaybacks();
