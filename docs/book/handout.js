// Makes a lesson a handout. On paper nothing can be unfolded, and an answer under its question would
// spoil it. So the hints and answers are printed after the lesson, from a new sheet on.

// mdBook's printer button leads to print.html, which has the whole book.
const IS_WHOLE_BOOK = /\/print(\.html)?$/.test(window.location.pathname);

(() => {
  const main = document.querySelector("main");
  if (!main) return;

  const onPaper = (tag, className, ...children) => element(tag, { className: `on-paper ${className}` }, ...children);
  const copies = nodes => [...nodes].map(node => node.cloneNode(true));
  const summaryOf = fold => fold.querySelector("summary");
  const contentOf = fold => copies([...fold.childNodes].filter(node => node !== summaryOf(fold)));

  // The folds of each page, by its title. The view of the whole book has many pages.
  function foldsByTitle() {
    const folds = new Map();
    let title;
    for (const found of main.querySelectorAll("h1, details")) {
      if (found.matches("h1")) title = found;
      else folds.set(title, [...folds.get(title) ?? [], found]);
    }
    return folds;
  }

  // The first hint of an exercise follows the paragraph that names it, so that is repeated.
  function noteForHint(hint) {
    const before = hint.previousElementSibling;
    return [
      ...(before.matches("details") ? [] : copies([before])),
      element("div", { className: "hint" }, element("i", {}, `${summaryOf(hint).textContent}: `), ...contentOf(hint)),
    ];
  }

  // The question stays in the lesson, with the name of its note. That is a letter, as many questions have numbers.
  function noteForQuestion(question, place) {
    const letter = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"[place % 26].repeat(Math.floor(place / 26) + 1);
    const words = () => copies(summaryOf(question).childNodes);
    question.before(onPaper("p", "question", ...words(), " ", element("i", {}, `(See note ${letter}.)`)));
    return [element("p", { className: "asked" }, `Note ${letter} · `, ...words()), ...contentOf(question)];
  }

  function lastElementOfPage(title) {
    let last = title;
    while (last.nextElementSibling && !last.nextElementSibling.matches("h1, [style*='break-before']")) last = last.nextElementSibling;
    return last;
  }

  function removeNotes() {
    for (const added of main.querySelectorAll(".on-paper")) added.remove();
  }

  function addNotes() {
    removeNotes();
    for (const [title, folds] of foldsByTitle()) {
      const isHint = fold => /^Hint \d+$/.test(summaryOf(fold).textContent);
      const answers = folds.filter(fold => !isHint(fold)).flatMap(noteForQuestion);
      const hints = folds.filter(isHint).flatMap(noteForHint);
      const section = (heading, notes) => notes.length > 0 ? [element("h2", {}, heading), ...notes] : [];
      lastElementOfPage(title).after(
        onPaper("section", "notes", ...section("Notes and answers", answers), ...section("Hints for the exercises", hints)));
    }
  }

  window.addEventListener("beforeprint", addNotes);
  window.addEventListener("afterprint", removeNotes);

  // The whole book ends with the pages of source code, which would take more paper than all the rest.
  function dropSourcePages() {
    const pageBreak = main.querySelector(".source-page").previousElementSibling.previousElementSibling;
    while (pageBreak.nextSibling) pageBreak.nextSibling.remove();
    pageBreak.remove();
    for (const link of main.querySelectorAll("a[href^='#']")) {
      if (!document.getElementById(decodeURIComponent(link.hash.slice(1)))) link.removeAttribute("href");
    }
  }

  if (IS_WHOLE_BOOK) {
    dropSourcePages();
  } else if (main.querySelector("details")) {
    const button = element("button", { onclick: () => window.print() }, "Print this page as a handout");
    main.querySelector("h1").after(element("div", { className: "aside" }, button));
  }
})();
