// What the playground's two toys share: a form, and a picture that follows it.

// Children that are strings stay text.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const percentOf = (part, whole) => `${Number((100 * part / whole).toFixed(1))}%`;
const labelled = (label, ...controls) => element("label", {}, element("span", {}, label), ...controls);

function numberField(name, label, min, max, value) {
  return labelled(label, element("input", { type: "number", name, min, max, value, required: true }));
}

// `options` maps each value to its text.
function choiceField(name, label, options) {
  return labelled(label, element("select", { name }, ...options.map(([value, text]) => element("option", { value }, text))));
}

// Fills the page's element of that id, if it has one. `draw` turns the fields' values into elements.
// Each of `examples` is a button that sets some fields.
function mountToy(id, fields, examples, draw) {
  const home = document.getElementById(id);
  if (!home) return;
  const form = element("form", { onsubmit: event => event.preventDefault() }, ...fields);
  const picture = element("output", {});

  function update() {
    const bad = form.querySelector("input[type=number]:invalid");
    picture.replaceChildren(...(bad
      ? [complaint(`${bad.labels[0].firstChild.textContent}: give a whole number from ${bad.min} to ${bad.max}.`)]
      : draw(Object.fromEntries(new FormData(form)))));
  }

  const buttons = Object.entries(examples).map(([title, values]) => element("button", {
    onclick() {
      for (const [name, value] of Object.entries(values)) {
        form.elements[name].value = value;
        form.elements[name].dispatchEvent(new Event("input", { bubbles: true }));
      }
    },
  }, title));
  form.addEventListener("input", update);
  form.addEventListener("keydown", event => event.stopPropagation()); // Else an arrow turns the page.
  home.className = "toy";
  home.replaceChildren(element("div", { className: "examples" }, ...buttons), form, picture);
  update();
}

function complaint(text) {
  return element("p", { className: "complaint" }, text);
}

function verdict(title, text) {
  return element("p", { className: "verdict" }, element("b", {}, `${title}:`), " ", element("span", {}, text));
}
