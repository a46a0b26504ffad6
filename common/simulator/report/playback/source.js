// This file shows the kernel's source, with each warp beside the line that it ran last.

/* global element, button, listOfRanges, marksOf */
/* exported sourceView */

const WARP_STATUSES = { runs: "", waits: " waiting", finishes: " done" };

function warpLabels(state, line) {
  const current = state.moment.kind === "barrier" ? null : state.moment.warp;
  const label = (warps, kind, words) => warps.length === 0 ? [] : [element("span", { class: `warp-label ${kind}` },
    `${warps.length === 1 ? "warp" : "warps"} ${listOfRanges(warps)}${words}`)];
  const here = [...state.warps.keys()].filter(number => state.warps[number].latest?.line === line);
  return Object.entries(WARP_STATUSES).flatMap(([status, words]) => {
    const warps = here.filter(number => state.warps[number].status === status);
    return [...label(warps.filter(number => number !== current), status, words),
      ...label(warps.filter(number => number === current), "current", words)];
  });
}

// Only the listing scrolls. scrollIntoView() would move the whole page too.
function keepInView(listing, row) {
  const top = row.offsetTop, bottom = top + row.offsetHeight;
  if (top < listing.scrollTop || bottom > listing.scrollTop + listing.clientHeight)
    listing.scrollTop = top - listing.clientHeight / 2;
}

function sourceView(playback, goToLine) {
  const listing = element("div", { class: "listing" });
  const linesThatRun = new Set(playback.moments.map(moment => moment.line));
  const rows = playback.lines.map((line, index) => {
    const previous = playback.lines[index - 1];
    if (previous?.file !== line.file) listing.append(element("div", { class: "file" }, line.file));
    else if (previous.number + 1 < line.number) listing.append(element("div", { class: "file" }, "⋮"));

    const number = linesThatRun.has(index)
      ? button({ class: "line-number", title: `Go to the next run of line ${line.number}` }, () => goToLine(index), `${line.number}`)
      : element("span", { class: "line-number" }, `${line.number}`);
    const letters = marksOf(playback).filter(mark => mark.line === index)
      .map(mark => element("span", { class: "letter" }, mark.letter));
    const warps = element("span", { class: "warps-here" });
    const row = element("div", { class: "row" }, number,
      element("span", { class: "code" }, element("code", {}, line.text), ...letters, warps));
    listing.append(row);
    return { row, warps };
  });

  function show(state) {
    rows.forEach(({ row, warps }, index) => {
      row.classList.toggle("current", index === state.moment.line);
      warps.replaceChildren(...warpLabels(state, index));
    });
    keepInView(listing, rows[state.moment.line].row);
  }
  return { root: element("div", { class: "panel source-panel" }, element("h3", {}, "Where each warp is"), listing), show };
}
