// Typesets the blocks that GitHub does: ```math. Only a page that has one loads KaTeX.

(() => {
  const blocks = document.querySelectorAll("code.language-math");
  if (blocks.length === 0) return;

  const add = (tag, properties) => document.head.append(Object.assign(document.createElement(tag), properties));

  // The style sheet uses this width to shrink a formula that is wider than the page.
  function measure(scope = document) {
    for (const formula of scope.querySelectorAll(".formula")) {
      const parts = [...formula.querySelectorAll(".katex-html > .base")];
      const pixels = parts.reduce((sum, part) => sum + part.getBoundingClientRect().width, 0);
      if (pixels > 0) formula.style.setProperty("--width", pixels / parseFloat(getComputedStyle(formula.firstChild).fontSize));
    }
  }

  function typeset() {
    for (const block of blocks) {
      const formula = Object.assign(document.createElement("div"), { className: "formula" });
      katex.render(block.textContent, formula, { displayMode: true });
      block.parentNode.replaceWith(formula);
    }
    measure();
  }

  add("link", { rel: "stylesheet", href: `${path_to_root}katex/katex.min.css`, onload: () => measure() });
  add("script", { src: `${path_to_root}katex/katex.min.js`, onload: typeset });
  document.fonts.addEventListener("loadingdone", () => measure());
  document.addEventListener("toggle", event => measure(event.target), { capture: true }); // A folded formula has no width.
})();
