// This file draws each shared array as a grid of cells, coloured by who has read or written them.

/* global element, counted, BANKS, NOT_SET, threadName, cellName, cellCount, bankOf, marksOf */
/* exported gridsView */

// A cell has room for about three characters. The whole value is shown under the grid.
function shortValue(value) {
  if (value === NOT_SET) return "";
  if (value.length <= 3 && !value.startsWith("0.")) return value;
  const number = Number(value), size = Math.abs(number);
  if (Number.isNaN(number)) return value.includes("inf") ? "∞" : { true: "T", false: "F" }[value] ?? "…";
  if (size >= 1e6) return "big";
  if (size >= 9999.5) return `${Math.round(number / 1000)}k`;
  return number.toFixed(size >= 9.95 ? 0 : 1).replace(/^(-?)0\./, "$1.");
}

// A long row is wrapped after 32 cells, so that a column of floats lies in one bank.
function columnsOf(array) {
  const row = array.extents.at(-1) ?? 1;
  return row <= 2 * BANKS + 8 && array.extents.length > 1 ? row : Math.min(row, BANKS);
}

function describeCell(playback, array, grid, cell) {
  const describeUse = (verb, use) => use
    ? ` Last ${verb} by thread ${threadName(playback, use.thread)} at line ${playback.lines[use.line].number}.` : "";
  const value = grid.values[cell] ?? NOT_SET;
  return `${cellName(array, cell)} ${value === NOT_SET ? "is not set" : `= ${value}`}, in bank ${bankOf(array, cell)}.` +
    describeUse("written", grid.writes[cell]) + describeUse("read", grid.reads[cell]);
}

function classOfCell(state, grid, cell) {
  const read = grid.reads[cell]?.index ?? -1, written = grid.writes[cell]?.index ?? -1;
  const uses = since => (read >= since ? "read " : "") + (written >= since ? "written " : "");
  if (uses(state.position)) return `${uses(state.position)}now`;
  return uses(state.lastBarrier + 1) || ((grid.values[cell] ?? NOT_SET) === NOT_SET ? "unset" : "");
}

function gridView(playback, array, number) {
  const count = Math.min(cellCount(array), playback.mostCells), columns = columnsOf(array);
  const cells = Array.from({ length: count }, () => element("span"));
  const size = array.extents.map(extent => `[${extent}]`).join("");
  const grid = element("div", { class: columns > BANKS / 2 ? "grid wide" : "grid", tabindex: 0, role: "group", "aria-label": `${array.name}. The arrow keys choose a cell.` });
  for (let first = 0; first < count; first += columns) {
    const isWholeRow = array.extents.length === 2 && columns === array.extents[1];
    grid.append(element("i", {}, `${isWholeRow ? first / columns : first}`), ...cells.slice(first, first + columns));
  }

  const marks = marksOf(playback).filter(mark => mark.cell?.[0] === number && cells[mark.cell[1]]);
  for (const { cell: [, cell], letter } of marks) cells[cell].dataset.marks = (cells[cell].dataset.marks ?? "") + letter;

  const readout = element("p", { class: "readout" });
  let chosen = marks[0]?.cell[1] ?? null, shown = null;

  function show(state, showsBanks) {
    shown = [state, showsBanks];
    const contents = state.grids[number];
    cells.forEach((cell, index) => {
      const kind = classOfCell(state, contents, index) + (index === chosen ? " chosen" : "");
      const text = showsBanks ? `${bankOf(array, index)}` : shortValue(contents.values[index] ?? NOT_SET);
      if (cell.className !== kind) cell.className = kind;
      if (cell.textContent !== text) cell.textContent = text;
    });
    readout.textContent = chosen === null ? "Point at a cell to see its exact value, and who has used it."
      : describeCell(playback, array, contents, chosen);
  }

  function choose(cell) {
    if (!cells[cell]) return;
    chosen = cell;
    show(...shown);
  }
  grid.addEventListener("pointerover", event => choose(cells.indexOf(event.target)));
  grid.addEventListener("keydown", event => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(chosen === null ? 0 : chosen + step);
  });

  const cut = count < cellCount(array) ? `, the first ${counted(count, "cell")}` : "";
  const root = element("figure", {}, element("figcaption", {}, element("code", {}, array.name + size), cut),
    element("div", { class: "grid-frame" }, grid), readout);
  root.style.setProperty("--columns", columns);
  return { root, show };
}

function legend() {
  const entry = (kind, words) => element("span", {}, element("span", { class: `swatch ${kind}` }), words);
  return element("p", { class: "legend" }, entry("written now", "written now"), entry("read now", "read now"),
    entry("read written now", "both"), entry("written", "written since the last barrier"),
    entry("read", "read since then"), entry("unset", "not set"));
}

function gridsView(playback) {
  const grids = playback.arrays.flatMap((array, number) => array.sharedOffset === null ? [] : [gridView(playback, array, number)]);
  if (grids.length === 0) return null;
  const banks = element("input", { type: "checkbox", name: "banks" }), zoom = element("input", { type: "checkbox", name: "zoom" });
  const root = element("div", { class: "panel grids-panel" },
    element("div", { class: "panel-head" }, element("h3", {}, "Shared memory"),
      element("label", {}, banks, "Show banks"), element("label", {}, zoom, "Zoom")),
    legend(), element("div", { class: "figures" }, ...grids.map(grid => grid.root)));

  let shown = null;
  function show(state) {
    shown = state;
    for (const grid of grids) grid.show(state, banks.checked);
  }
  banks.addEventListener("change", () => show(shown));
  zoom.addEventListener("change", () => root.classList.toggle("zoomed", zoom.checked));
  return { root, show };
}
