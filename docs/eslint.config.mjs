// The book's scripts are classic ones, since a browser loads no module from a folder. So what one
// offers to the next is global, and is listed here.

const offered = {
  "hardware.js": ["LANES", "BANKS", "BANK_BYTES", "SECTOR_BYTES", "groupLanes", "sectorsOf", "wavefrontsOf", "occupancyOf"],
  "expression.js": ["FormulaError", "int", "unsigned", "evaluate"],
  "toy.js": ["element", "counted", "percentOf", "labelled", "numberField", "choiceField", "mountToy", "complaint", "verdict"],
  "handout.js": ["IS_WHOLE_BOOK"],
};
const given = ["document", "Event", "FormData", "path_to_root", "katex", "GPUS",
  "window", "NodeFilter", "ResizeObserver", "getComputedStyle", "requestAnimationFrame"];

const rules = [
  "array-callback-return", "consistent-return", "eqeqeq", "no-cond-assign", "no-const-assign", "no-dupe-keys",
  "no-eval", "no-implied-eval", "no-new-func", "no-self-compare", "no-shadow", "no-undef", "no-unreachable",
  "no-unsafe-negation", "no-unused-expressions", "no-useless-escape", "no-var", "prefer-const", "use-isnan",
];

export default [{
  files: ["book/*.js"],
  languageOptions: {
    sourceType: "script",
    globals: Object.fromEntries([...given, ...Object.values(offered).flat()].map(name => [name, "readonly"])),
  },
  rules: {
    ...Object.fromEntries(rules.map(rule => [rule, "error"])),
    "no-unused-vars": ["error", { varsIgnorePattern: `^(${Object.values(offered).flat().join("|")})$` }],
  },
}];
