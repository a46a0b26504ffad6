// Works out an integer formula as CUDA would. A value is { number, unsigned }, of 32 bits: threadIdx
// is unsigned, so `threadIdx.x - 1` wraps round where `x - 1` goes below zero.

class FormulaError extends Error {}

const int = number => ({ number: BigInt(number), unsigned: false });
const unsigned = number => ({ number: BigInt.asUintN(32, BigInt(number)), unsigned: true });

// From the loosest binding to the tightest.
const OPERATORS = [
  { "|": (a, b) => a | b },
  { "^": (a, b) => a ^ b },
  { "&": (a, b) => a & b },
  { "<<": (a, b) => a << b, ">>": (a, b) => a >> b },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "*": (a, b) => a * b, "/": (a, b) => a / b, "%": (a, b) => a % b },
];

function applyOperator(level, operator, a, b) {
  const shifts = operator === "<<" || operator === ">>";
  if (shifts && (b.number < 0n || b.number > 31n)) throw new FormulaError(`it shifts by ${b.number}; use 0 to 31`);
  if ("/%".includes(operator) && b.number === 0n) throw new FormulaError("it divides by zero");
  const type = a.unsigned || (b.unsigned && !shifts) ? unsigned : int;
  const result = type(OPERATORS[level][operator](type(a.number).number, type(b.number).number));
  if (!result.unsigned && result.number !== BigInt.asIntN(32, result.number)) {
    throw new FormulaError(`${a.number} ${operator} ${b.number} overflows an int`);
  }
  return result;
}

function literalOf(token) {
  const [, digits, suffix] = /^(0x[\da-f]+|0[0-7]*|[1-9]\d*)(u?)$/i.exec(token) ?? [];
  if (!digits) throw new FormulaError(`${token} is not a whole number`);
  const number = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  if (number >= 2n ** (suffix ? 32n : 31n)) throw new FormulaError(`${token} is too large`);
  return suffix ? unsigned(number) : int(number);
}

// A whole line may be pasted from a kernel, such as `const int i = threadIdx.x;  // A comment.`
function expressionIn(line) {
  return line.replace(/\/\/.*/, "").replace(/;\s*$/, "").replace(/^[\w\s:]+=(?!=)/, "");
}

// `names` is a Map of values. Throws FormulaError.
function evaluate(formula, names) {
  const tokens = expressionIn(formula).match(/[\w.]+|<<|>>|\+\+|--|\S/gu) ?? [];

  function operand() {
    const token = tokens.shift();
    if (token === undefined) throw new FormulaError("it ends where a value should follow");
    if (names.has(token)) return names.get(token);
    if (/^\d/.test(token)) return literalOf(token);
    if (token === "+" || token === "-") return applyOperator(4, token, int(0), operand());
    if (token === "~") return applyOperator(1, "^", int(-1), operand());
    if (token !== "(") throw new FormulaError(`${token} is not a value; use numbers and ${[...names.keys()].join(", ")}`);
    const value = operation(0);
    expect(")");
    return value;
  }

  function operation(level) {
    if (level === OPERATORS.length) return operand();
    let value = operation(level + 1);
    while (Object.hasOwn(OPERATORS[level], tokens[0])) value = applyOperator(level, tokens.shift(), value, operation(level + 1));
    return value;
  }

  function expect(wanted) {
    const token = tokens.shift();
    if (token === wanted) return;
    if (token === undefined || token === ")") throw new FormulaError("its brackets do not match");
    throw new FormulaError(`${token} stands where one of ${OPERATORS.flatMap(Object.keys).join(" ")} should`);
  }

  const value = operation(0);
  expect(undefined);
  return value;
}
