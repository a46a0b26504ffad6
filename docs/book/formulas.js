// Typesets the blocks that GitHub does: ```math. Only a page that has one loads KaTeX.

(() => {
  const blocks = document.querySelectorAll("code.language-math");
  if (blocks.length === 0) return;

  const add = (tag, properties) => document.head.append(Object.assign(document.createElement(tag), properties));
  add("link", { rel: "stylesheet", href: `${path_to_root}katex/katex.min.css` });
  add("script", {
    src: `${path_to_root}katex/katex.min.js`,
    onload() {
      for (const block of blocks) {
        const formula = Object.assign(document.createElement("div"), { className: "formula" });
        katex.render(block.textContent, formula, { displayMode: true });
        block.parentNode.replaceWith(formula);
      }
    },
  });
})();
