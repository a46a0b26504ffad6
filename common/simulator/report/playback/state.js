// This file works out the state at each moment of a playback. Nothing here touches the page.
//
// playback_view.cpp writes the data, and playback.hpp explains its parts. A playback has lists of
// `lines`, `variables`, `scopes` and `arrays`, and its `moments` refer to those by index. A moment
// holds only what has changed:
//   variables  [variable, values], with one string if all lanes have the same value;
//   cells      [array, cell, value], for shared memory;
//   touches    one for each memory instruction, with a cell for each lane in its mask: either a
//              list, or { first, step }.

/* exported LANES, BANKS, NOT_SET, lanesIn, threadCount, threadName, cellName, cellCount, bankOf,
            unpackCells, cellOfLane, stateAt, findMoment, marksOf */

const LANES = 32, BANKS = 32, BANK_BYTES = 4;
const NOT_SET = "?";

function lanesIn(mask) {
  return [...Array(LANES).keys()].filter(lane => mask >>> lane & 1);
}

function threadCount(playback) {
  return playback.blockSize.reduce((a, b) => a * b);
}

function threadName(playback, thread) {
  const [width, height, depth] = playback.blockSize;
  const x = thread % width, y = Math.floor(thread / width) % height, z = Math.floor(thread / width / height);
  if (depth > 1) return `(${x},${y},${z})`;
  return height > 1 ? `(${x},${y})` : `${x}`;
}

// The outermost index takes whatever is left, so that a cell outside the array has a name too.
function cellName(array, cell) {
  if (array.extents.length === 0) return array.name;
  let indices = "", rest = cell;
  for (const extent of array.extents.slice(1).reverse()) {
    const outer = Math.floor(rest / extent);
    indices = `[${rest - outer * extent}]${indices}`;
    rest = outer;
  }
  return `${array.name}[${rest}]${indices}`;
}

function cellCount(array) {
  return array.extents.reduce((a, b) => a * b, 1);
}

function bankOf(array, cell) {
  return Math.floor((array.sharedOffset + cell * array.cellBytes) / BANK_BYTES) % BANKS;
}

function unpackCells(playback) {
  for (const touch of playback.moments.flatMap(moment => moment.touches)) {
    const { first, step } = touch.cells;
    if (!Array.isArray(touch.cells)) touch.cells = lanesIn(touch.lanes).map((_, index) => first + index * step);
  }
}

// The result is undefined if the lane takes no part.
function cellOfLane(touch, lane) {
  return touch.cells[lanesIn(touch.lanes).indexOf(lane)];
}

// Each mark gets a letter, which the source, the grids and the table of lanes all show.
function marksOf(playback) {
  return (playback.finding?.notes ?? []).filter(note => note.mark)
    .map((note, index) => ({ ...note.mark, note, letter: String.fromCharCode("A".charCodeAt(0) + index) }));
}

// The result is the nearest moment after `from` that fits, or before it if `direction` is -1.
// It is null if no moment fits.
function findMoment(playback, from, direction, fits) {
  for (let index = from + direction; playback.moments[index]; index += direction) {
    if (fits(playback.moments[index])) return index;
  }
  return null;
}

function addTouches(state, moment, index) {
  for (const touch of moment.touches) {
    const grid = state.grids[touch.array];
    if (!grid || touch.isInvalid) continue;
    lanesIn(touch.lanes).forEach((lane, i) => {
      const use = { index, thread: moment.warp * LANES + lane, line: moment.line };
      const uses = touch.action === "read" ? grid.reads : grid.writes;
      for (let part = 0; part < touch.span; ++part) uses[touch.cells[i] + part] = use;
    });
  }
}

// A playback is short enough to go through from its start for each position of the slider.
function stateAt(playback, position) {
  const state = {
    position,
    moment: playback.moments[position],
    lastBarrier: findMoment(playback, position, -1, moment => moment.kind === "barrier") ?? -1,
    warps: Array.from({ length: Math.ceil(threadCount(playback) / LANES) },
      () => ({ latest: null, status: "idle", values: [], before: [] })),
    grids: playback.arrays.map(array => array.sharedOffset === null ? null : { values: [], reads: [], writes: [] }),
  };
  playback.moments.slice(0, position + 1).forEach((moment, index) => {
    for (const [array, cell, value] of moment.cells) state.grids[array].values[cell] = value;
    if (moment.kind === "barrier") {
      for (const warp of state.warps) if (warp.status === "waits") warp.status = "runs";
      return;
    }
    const warp = state.warps[moment.warp];
    Object.assign(warp, { latest: moment, status: moment.kind, before: [] });
    for (const [variable, values] of moment.variables) {
      warp.before[variable] = warp.values[variable] ?? NOT_SET;
      warp.values[variable] = values;
    }
    addTouches(state, moment, index);
  });
  return state;
}
