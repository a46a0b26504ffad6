// This file draws one warp as a table: what each lane has just read and written, and its variables.

/* global element, button, LANES, NOT_SET, threadCount, threadName, cellName, bankOf, cellOfLane, marksOf */
/* exported VERBS, lanesView */

const VERBS = { read: "reads", write: "writes", update: "updates", copy: "copies into" };

function valueOfLane(values, lane) {
  return Array.isArray(values) ? values[lane] : values ?? NOT_SET;
}

function touchColumn(playback, touch) {
  const array = playback.arrays[touch.array];
  const kind = touch.isInvalid ? "invalid" : touch.action === "read" ? "reads" : "writes";
  return {
    heading: element("th", { scope: "col", class: kind }, VERBS[touch.action] + (touch.isInvalid ? " (invalid)" : "")),
    cell(lane) {
      const cell = cellOfLane(touch, lane);
      if (cell === undefined) return element("td");
      const bank = array.sharedOffset === null || touch.isInvalid ? [] : [element("small", {}, ` bank ${bankOf(array, cell)}`)];
      return element("td", { class: kind }, cellName(array, cell), ...bank);
    },
  };
}

function hasChanged(warp, variable, lane) {
  return variable in warp.before && valueOfLane(warp.before[variable], lane) !== valueOfLane(warp.values[variable], lane);
}

function variableColumn(playback, warp, variable) {
  return {
    heading: element("th", { scope: "col" }, playback.variables[variable]),
    cell: lane => element("td", { class: hasChanged(warp, variable, lane) ? "changed" : "" }, valueOfLane(warp.values[variable], lane)),
  };
}

// A variable that is the same in every lane needs no column. A value such as "out + 0" for `out`
// tells the reader nothing.
function tableOfLanes(playback, state, number) {
  const warp = state.warps[number], moment = warp.latest;
  const lanes = [...Array(Math.min(LANES, threadCount(playback) - number * LANES)).keys()];
  const isUniform = variable => lanes.every(lane => valueOfLane(warp.values[variable], lane) === valueOfLane(warp.values[variable], 0));
  const variables = playback.scopes[moment.scope];
  const saysNothing = variable => valueOfLane(warp.values[variable], 0) === `${playback.variables[variable]} + 0`;
  const uniform = variables.filter(variable => isUniform(variable) && !saysNothing(variable)).map(variable => element("code", { class: hasChanged(warp, variable, 0) ? "changed" : "" },
    `${playback.variables[variable]} = ${valueOfLane(warp.values[variable], 0)}`));
  const columns = [...moment.touches.map(touch => touchColumn(playback, touch)),
    ...variables.filter(variable => !isUniform(variable)).map(variable => variableColumn(playback, warp, variable))];

  const marks = marksOf(playback).filter(mark => playback.moments[mark.moment] === moment);
  const rows = lanes.map(lane => {
    const thread = number * LANES + lane;
    const letters = marks.filter(mark => mark.thread === thread).map(mark => element("span", { class: "letter" }, mark.letter));
    return element("tr", { class: letters.length > 0 ? "marked" : moment.lanes >>> lane & 1 ? "" : "inactive" },
      element("th", { scope: "row" }, threadName(playback, thread), ...letters), ...columns.map(column => column.cell(lane)));
  });
  const heading = element("tr", {}, element("th", { scope: "col" }, "thread"), ...columns.map(column => column.heading));
  return { uniform, table: element("table", {}, element("thead", {}, heading), element("tbody", {}, ...rows)) };
}

function lanesView(playback) {
  const title = element("h3"), sameInAll = element("p", { class: "uniform" });
  const frame = element("div", { class: "lanes-frame", tabindex: 0, role: "group", "aria-label": "The warp's lanes" });
  let shown = null;

  function showWarp(number) {
    buttons.forEach((one, index) => one.setAttribute("aria-pressed", index === number));
    const { latest } = shown.warps[number];
    if (!latest) {
      title.textContent = `Warp ${number} has not ${playback.momentsBefore > 0 ? "run in this part" : "started"}`;
      sameInAll.replaceChildren();
      frame.replaceChildren();
      return;
    }
    const { uniform, table } = tableOfLanes(playback, shown, number);
    title.textContent = `Warp ${number}, after line ${playback.lines[latest.line].number}`;
    sameInAll.replaceChildren(...uniform.length > 0 ? ["In all lanes: ", ...uniform] : []);
    frame.replaceChildren(table);
    const marked = table.querySelector(".marked");
    if (marked) frame.scrollTop = marked.offsetTop - frame.clientHeight / 2;
  }

  const buttons = Array.from({ length: Math.ceil(threadCount(playback) / LANES) },
    (_, number) => button({ "aria-label": `Show warp ${number}` }, () => showWarp(number), `${number}`));
  const chooser = element("div", { class: "warp-chooser" }, "Warp", ...buttons);
  chooser.hidden = buttons.length === 1;

  function show(state) {
    shown = state;
    buttons.forEach((one, number) => { one.className = state.warps[number].status; });
    showWarp(state.moment.warp);
  }
  return { root: element("div", { class: "panel lanes-panel" }, title, chooser, sameInAll, frame), show };
}
