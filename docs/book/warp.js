// The first toy: one warp's request, as global memory and as shared memory would serve it.

(() => {
  const builtIn = (name, x, y, z) => Object.entries({ x, y, z }).map(([part, value]) => [`${name}.${part}`, unsigned(value)]);

  // The index that each lane of the warp works out.
  function indicesOf(formula, { blockX, blockY, blockIdxX, blockIdxY, gridX, gridY, warp, n }) {
    const lanes = Math.min(LANES, blockX * blockY - warp * LANES);
    return Array.from({ length: lanes }, (_, lane) => {
      const thread = warp * LANES + lane, x = thread % blockX, y = Math.floor(thread / blockX);
      const { number } = evaluate(formula, new Map([
        ...builtIn("threadIdx", x, y, 0), ...builtIn("blockDim", blockX, blockY, 1),
        ...builtIn("blockIdx", blockIdxX, blockIdxY, 0), ...builtIn("gridDim", gridX, gridY, 1),
        ["warpSize", int(LANES)], ["x", int(x)], ["y", int(y)], ["n", int(n)],
      ]));
      if (number < 0n) throw new FormulaError(`lane ${lane} gets ${number}, which is before the array`);
      if (number >= 2n ** 31n) throw new FormulaError(`lane ${lane} gets ${number}: an unsigned value has wrapped round`);
      return { x, y, index: Number(number) };
    });
  }

  // A box in the colour of its first lane.
  function boxFor(lanes, title, ...children) {
    const box = element("div", { className: "lane", title: `${title}: lane ${lanes.join(", ")}` }, ...children);
    box.classList.toggle("several", lanes.length > 1);
    box.style.setProperty("--lane", lanes[0]);
    return box;
  }

  function drawLanes(threads) {
    return [
      verdict("Lanes", `${counted(threads.length, "thread")}, each with its (x, y) and its index`),
      element("div", { className: "threads" }, ...threads.map(({ x, y, index }, lane) =>
        boxFor([lane], `index ${index}`, element("small", {}, `${lane}: (${x}, ${y})`), `${index}`))),
    ];
  }

  function drawSectors(request) {
    const { addresses, width } = request, sectors = sectorsOf(request);
    const boxes = [...sectors].map(([sector, lanes]) => {
      const parts = [...groupLanes(lanes, lane => addresses[lane])].map(([address, users]) => {
        const part = boxFor(users, `byte ${address}`, width < BANK_BYTES ? "" : `${users[0]}`);
        part.style.gridColumn = `${address % SECTOR_BYTES + 1} / span ${width}`;
        return part;
      });
      return element("div", {}, element("small", {}, `byte ${sector * SECTOR_BYTES}`), element("div", { className: "sector" }, ...parts));
    });
    const used = percentOf(new Set(addresses).size * width, sectors.size * SECTOR_BYTES);
    return [verdict("In global memory", `${counted(sectors.size, "sector")}, ${used} used`), element("div", { className: "sectors" }, ...boxes)];
  }

  function drawBanks(request) {
    const { wavefronts, ways } = wavefrontsOf(request);
    const numbers = Array.from({ length: BANKS }, (_, bank) => element("small", {}, `${bank}`));
    const rows = wavefronts.map(wavefront => element("div", { className: "wavefront" }, ...[...wavefront].map(([bank, lanes]) => {
      const word = boxFor(lanes, `bank ${bank}`, `${lanes[0]}`);
      word.style.gridColumn = `${bank + 1} / span ${Math.ceil(request.width / BANK_BYTES)}`;
      return word;
    })));
    return [
      verdict("In shared memory", `${counted(wavefronts.length, "wavefront")}, ${ways > 1 ? `${ways}-way` : "no"} bank conflict`),
      element("div", { className: "banks" }, element("div", {}, ...numbers), ...rows),
    ];
  }

  function draw({ formula, access, ...fields }) {
    const numbers = Object.fromEntries(Object.entries(fields).map(([name, text]) => [name, Number(text)]));
    const { blockX, blockY, blockIdxX, blockIdxY, gridX, gridY, warp, width } = numbers;
    const threads = blockX * blockY, warps = Math.ceil(threads / LANES);
    if (threads > 1024) return [complaint(`That block has ${threads} threads, and 1024 is the most.`)];
    if (warp >= warps) return [complaint(`That block has ${counted(warps, "warp")}, so the last is number ${warps - 1}.`)];
    // The grid's size matters only to a formula that uses it.
    if (formula.includes("gridDim") && (blockIdxX >= gridX || blockIdxY >= gridY)) {
      return [complaint(`A grid of ${gridX}×${gridY} has no block (${blockIdxX}, ${blockIdxY}).`)];
    }
    try {
      const lanes = indicesOf(formula, numbers);
      const request = { addresses: lanes.map(({ index }) => index * width), width, loads: access === "load" };
      return [...drawLanes(lanes), ...drawSectors(request), ...drawBanks(request)];
    } catch (error) {
      if (!(error instanceof FormulaError)) throw error;
      return [complaint(`That formula will not do: ${error.message}.`)];
    }
  }

  const formula = element("input", { name: "formula", value: "threadIdx.y * n + threadIdx.x", maxLength: 200, spellcheck: false, autocapitalize: "off" });
  const example = (text, n) => ({ formula: text, n, blockX: 32, blockY: 8, blockIdxX: 0, blockIdxY: 0, warp: 0, width: 4 });
  mountToy("warp-toy", [
    Object.assign(labelled("Index", formula), { className: "wide" }),
    numberField("blockX", "blockDim.x", 1, 1024, 32),
    numberField("blockY", "blockDim.y", 1, 1024, 8),
    numberField("blockIdxX", "blockIdx.x", 0, 2 ** 31 - 2, 0),
    numberField("blockIdxY", "blockIdx.y", 0, 65534, 0),
    numberField("gridX", "gridDim.x", 1, 2 ** 31 - 1, 64),
    numberField("gridY", "gridDim.y", 1, 65535, 64),
    numberField("n", "n", 0, 1000000, 32),
    numberField("warp", "Warp", 0, 31, 0),
    choiceField("width", "Element", [[4, "float"], [8, "float2"], [16, "float4"], [2, "half"], [1, "char"]]),
    choiceField("access", "Access", [["load", "load"], ["store", "store"]]),
  ], {
    "One thread each": { ...example("blockIdx.x * blockDim.x + threadIdx.x", 32), blockX: 256, blockY: 1, blockIdxX: 1 },
    "Along a row": example("threadIdx.y * n + threadIdx.x", 32),
    "Down a column": example("threadIdx.x * n + threadIdx.y", 32),
    "Padded": example("threadIdx.x * n + threadIdx.y", 33),
    "Swizzled": example("x * n + (y ^ x)", 32),
    "Off by one": example("y * n + x + 1", 32),
    "Broadcast": example("y * n", 32),
  }, draw);
})();
