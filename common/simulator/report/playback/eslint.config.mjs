// The build joins these scripts into one, which goes inside the page. Each names in its comments what
// it takes from the others, and what it gives them.

import book from "../../../../docs/eslint.config.mjs";

const given = ["document", "location", "URLSearchParams", "setInterval", "clearInterval"];

export default [{
  files: ["*.js"],
  languageOptions: { sourceType: "script", globals: Object.fromEntries(given.map(name => [name, "readonly"])) },
  rules: { ...book[0].rules, "no-unused-vars": "error" },
}];
