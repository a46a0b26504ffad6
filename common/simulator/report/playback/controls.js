// This file makes the slider and its buttons, and the sentence that says what has just happened.

/* global element, button, counted, listOfRanges, lanesIn, LANES, VERBS, threadCount, bankOf, findMoment, marksOf */
/* exported controlsView */

const MILLISECONDS_FOR_MOMENT = 350;

function describeTouch(playback, touch) {
  const array = playback.arrays[touch.array], lanes = touch.cells.length;
  const verb = lanes === 1 ? VERBS[touch.action] : touch.action.replace("copy", "copy into");
  const access = [`${counted(lanes, "lane")} ${verb} `, element("code", {}, array.name)];
  if (touch.isInvalid) return element("span", { class: "invalid" }, ...access, " at a bad address.");
  const kind = touch.action === "read" ? "reads" : "writes";
  if (array.sharedOffset === null || touch.wavefronts <= touch.fewest || touch.action === "update")
    return element("span", { class: kind }, ...access, ".");
  const banks = new Set(touch.cells.map(cell => bankOf(array, cell)));
  const where = banks.size === 1 ? `all in bank ${[...banks][0]}` : `in ${banks.size} banks`;
  return element("span", { class: kind }, ...access, `, ${where}: `, element("b", {}, `a bank conflict, ${touch.wavefronts} wavefronts.`));
}

function describeMoment(playback, moment) {
  const line = playback.lines[moment.line].number;
  if (moment.kind === "barrier") return [element("b", {}, `The barrier at line ${line} opens,`), " and all warps go on."];
  const lanes = lanesIn(moment.lanes), all = Math.min(LANES, threadCount(playback) - moment.warp * LANES);
  const some = lanes.length === all ? "" : ` with ${lanes.length === 1 ? "lane" : "lanes"} ${listOfRanges(lanes)}`;
  const then = { runs: "", waits: ", and waits", finishes: ", and is done" }[moment.kind];
  // A line may read one array twice, and saying so once is enough.
  const sentences = new Map(moment.touches.map(touch => describeTouch(playback, touch)).map(one => [one.textContent, one]));
  return [element("b", {}, `Warp ${moment.warp} has run line ${line}`), `${some}${then}.`,
    ...[...sentences.values()].flatMap(sentence => [" ", sentence])];
}

function ticksOf(playback) {
  const tick = (index, kind, text) => {
    const made = element("span", { class: kind }, text);
    made.style.left = `${100 * index / Math.max(1, playback.moments.length - 1)}%`;
    return made;
  };
  // Two marks are often close, so each leans away from the other.
  const marks = marksOf(playback).filter(mark => mark.moment >= 0).sort((a, b) => a.moment - b.moment);
  const leaning = index => marks.length === 2 ? ["earliest", "latest"][index] : "";
  return [...playback.moments.flatMap((moment, index) => moment.kind === "barrier" ? [tick(index, "barrier", "")] : []),
    ...marks.map((mark, index) => tick(mark.moment, `letter ${leaning(index)}`, mark.letter))];
}

function controlsView(playback, goTo) {
  const last = playback.moments.length - 1;
  const slider = element("input", { type: "range", min: 0, max: last, "aria-label": "Moment" });
  const count = element("span", { class: "count" }), story = element("p", { class: "story", "aria-live": "polite" });
  const position = () => Number(slider.value);

  let timer = null;
  function setPlaying(plays) {
    clearInterval(timer);
    if (plays && position() === last) goTo(0);
    timer = plays ? setInterval(advance, MILLISECONDS_FOR_MOMENT) : null;
    play.textContent = plays ? "Pause" : "Play";
    story.setAttribute("aria-live", plays ? "off" : "polite");
  }
  function advance() {
    if (position() === last || !slider.isConnected) setPlaying(false);
    else goTo(position() + 1);
  }
  function moveTo(target) {
    setPlaying(false);
    if (target !== null) goTo(Math.max(0, Math.min(last, target)));
  }

  const step = direction => moveTo(position() + direction);
  const stepToBarrier = direction =>
    moveTo(findMoment(playback, position(), direction, moment => moment.kind === "barrier") ?? direction * Infinity);
  const stepInWarp = direction => moveTo(findMoment(playback, position(), direction,
    moment => moment.kind !== "barrier" && moment.warp === playback.moments[position()].warp));
  const actions = {
    ArrowLeft: () => step(-1), ArrowRight: () => step(1),
    ArrowUp: () => stepInWarp(-1), ArrowDown: () => stepInWarp(1),
    PageUp: () => stepToBarrier(-1), PageDown: () => stepToBarrier(1),
    Home: () => moveTo(0), End: () => moveTo(last),
  };

  const play = button({ class: "play" }, () => setPlaying(timer === null), "Play");
  const control = (key, words, label) => button({ title: words, "aria-label": words }, actions[key], label);
  const root = element("div", { class: "controls" },
    element("div", { class: "buttons" }, control("PageUp", "The barrier before", "« Barrier"), control("ArrowLeft", "The moment before", "‹"),
      play, control("ArrowRight", "The next moment", "›"), control("PageDown", "The next barrier", "Barrier »")),
    element("div", { class: "track" }, slider, element("div", { class: "ticks", "aria-hidden": true }, ...ticksOf(playback))),
    count, story);

  slider.addEventListener("input", () => moveTo(position()));

  // The result says whether the key is one of the playback's.
  function pressKey(event) {
    if (event.key === " " && event.target === slider) setPlaying(timer === null);
    else if (event.key in actions) actions[event.key]();
    else return false;
    return true;
  }

  function show(state) {
    slider.value = state.position;
    const number = offset => (playback.momentsBefore + offset + 1).toLocaleString("en");
    count.textContent = `${number(state.position)} of ${number(last)}${playback.hasMomentsAfter ? "+" : ""}`;
    story.replaceChildren(...describeMoment(playback, state.moment));
    slider.setAttribute("aria-valuetext", story.textContent);
  }
  return { root, show, pressKey };
}
