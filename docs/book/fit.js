// Fits listings, output, tables and figures to a narrow screen, so that nothing runs off its edge.
// A block that is too wide gets a fitted copy. The original stays, for printing and for copying.

(() => {
  const main = document.querySelector("main");
  if (!main || IS_WHOLE_BOOK) return; // That view is for paper, and fitting it would take seconds.

  const DEEPEST_INDENT = 8;
  const overflows = box => box.scrollWidth > box.clientWidth + 1;
  const indentOf = text => /^ */.exec(text)[0].length;

  // A browser would break a line after the dashes of an option such as --estimate.
  function withWholeOptions(text) {
    const pieces = text.split(/(--[a-z][\w-]*)/);
    return element("span", {}, ...pieces.map((piece, i) => i % 2 ? element("span", { className: "option" }, piece) : piece));
  }

  // The nodes of each line. An element that runs over several lines is repeated in each of them.
  function linesOf(parent) {
    const lines = [[]];
    for (const node of parent.childNodes) {
      const pieces = node.nodeType === node.TEXT_NODE
        ? node.data.split("\n").map(withWholeOptions)
        : linesOf(node).map(children => element("span", { className: node.className }, ...children));
      lines.at(-1).push(pieces[0]);
      lines.push(...pieces.slice(1).map(piece => [piece]));
    }
    return lines;
  }

  // A line that wraps. Its later rows are indented further than its first, as a programmer would do.
  // If it is too long, it gives up the spaces that aligned it with its neighbours.
  function wrappingLine(nodes, room) {
    const line = element("div", { className: "line" }, ...nodes);
    const isTooLong = line.textContent.length > room;
    line.style.setProperty("--indent", Math.min(indentOf(line.textContent), DEEPEST_INDENT));
    const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    for (let isAtStart = true; texts.nextNode(); isAtStart &&= texts.currentNode.data === "") {
      const text = texts.currentNode;
      if (isAtStart) text.data = text.data.trimStart();
      if (isTooLong) text.data = text.data.replace(/ {3,}/g, "  ");
    }
    return line;
  }

  // The columns of a table of text, each as a list of cells. Two spaces in every row part them.
  function columnsOf(rows) {
    const width = Math.max(...rows.map(row => row.length));
    const inked = Array.from({ length: width }, (_, at) => rows.some(row => (row[at] ?? " ") !== " ") ? "#" : " ");
    return [...inked.join("").matchAll(/#( ?#)*/g)].map(({ index, 0: ink }) =>
      rows.map(row => row.padEnd(width).slice(index, index + ink.length)));
  }

  // Cuts a table into bands that fit, one below another. Each repeats the first column.
  function bandsOf([names, ...columns], room) {
    const bands = [];
    for (const column of columns) {
      if (bands.length === 0 || bands.at(-1)[0].length + 2 + column[0].length > room) bands.push(names);
      bands.push(bands.pop().map((row, i) => `${row}  ${column[i]}`));
    }
    return bands.map(band => element("div", { className: "band" }, ...band.map(row =>
      element("div", { className: "line" }, row.trimEnd()))));
  }

  // Wrapping would scramble a table in a program's output, so those are found and cut into bands.
  function fittedOutput(lines, room) {
    const texts = lines.map(nodes => nodes.map(node => node.textContent).join(""));
    const isRow = text => /\S {2,}\S.* {2,}\S/.test(text ?? "");
    const fitted = [];
    for (let first = 0, end = 1; first < lines.length; first = end++) {
      while (isRow(texts[first]) && isRow(texts[end])) ++end;
      const columns = end - first > 1 ? columnsOf(texts.slice(first, end)) : [];
      if (columns.length > 2) {
        fitted.push(...bandsOf(columns, room));
      } else if (end - first === 1 && indentOf(texts[first]) > DEEPEST_INDENT && fitted.at(-1)?.matches(".line")) {
        fitted.at(-1).append(` ${texts[first].trim()}`); // The program had wrapped this line for a terminal.
      } else {
        fitted.push(...lines.slice(first, end).map(nodes => wrappingLine(nodes, room)));
      }
    }
    return fitted;
  }

  // `room` is the number of characters that fit on a line.
  function fittedCopy(code, room) {
    const lines = linesOf(code);
    if (code.textContent.endsWith("\n")) lines.pop();
    const isOutput = code.matches(".language-console, .language-text");
    const fitted = isOutput ? fittedOutput(lines, room) : lines.map(nodes => wrappingLine(nodes, room));
    return element("samp", { className: "fitted hljs" }, ...fitted);
  }

  function roomIn(code) {
    const style = getComputedStyle(code);
    const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: style.font });
    return Math.floor((code.clientWidth - 2 * parseFloat(style.paddingLeft)) / ruler.measureText("0").width);
  }

  // Each row becomes a card, in which every cell has its column's heading above it.
  function stack(table) {
    const headings = [...table.querySelectorAll("th")].map(heading => heading.textContent);
    for (const cell of table.querySelectorAll("td")) {
      cell.dataset.heading = headings[cell.cellIndex];
      cell.classList.toggle("long", cell.textContent.length > 24);
    }
    table.classList.add("stacked");
  }

  // All the measuring comes before the changes, since each change makes the browser lay the page out again.
  function fit(part) {
    for (const copy of part.querySelectorAll(".fitted")) copy.remove();
    for (const table of part.querySelectorAll(".stacked")) table.classList.remove("stacked");
    const listings = [...part.querySelectorAll("pre > code:not(.language-math)")].filter(overflows);
    const rooms = listings.map(roomIn);
    const tables = [...part.querySelectorAll(".table-wrapper")].filter(overflows);
    listings.forEach((code, i) => code.after(fittedCopy(code, rooms[i])));
    tables.forEach(stack);
  }

  let fittedWidth = 0;
  new ResizeObserver(() => requestAnimationFrame(() => {
    if (main.clientWidth !== fittedWidth) fit(main);
    fittedWidth = main.clientWidth;
  })).observe(main);
  document.fonts.addEventListener("loadingdone", () => fit(main));
  main.addEventListener("toggle", event => fit(event.target), { capture: true }); // A folded answer had no width.

  // A figure shrinks to the screen. This button shows it at its own size, to be scrolled.
  for (const figure of main.querySelectorAll("img[src$='.svg']:not([src$='.phone.svg'])")) {
    const home = figure.closest("p"), frame = element("span", { className: "frame" });
    const button = element("button", { className: "enlarge" }, "Enlarge");
    button.onclick = () => { button.textContent = frame.classList.toggle("enlarged") ? "Shrink" : "Enlarge"; };
    figure.replaceWith(frame);
    frame.append(figure);
    home.append(button);
  }
})();
