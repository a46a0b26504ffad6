// The second toy: how many blocks of a kernel fit on an SM together.

(() => {
  // A number that can be typed, or moved.
  function sliderField(name, label, min, max, step, value) {
    const field = numberField(name, label, min, max, value), number = field.lastChild;
    const slider = element("input", { type: "range", min: Math.ceil(min / step) * step, max, step, value, ariaLabel: label });
    slider.addEventListener("input", () => { number.value = slider.value; });
    number.addEventListener("input", () => { slider.value = number.value; });
    field.className = "wide slider";
    field.append(slider);
    return field;
  }

  function draw(values) {
    const gpu = GPUS.find(({ name }) => name === values.gpu);
    const { room, blocks, warps, limit } = occupancyOf(gpu, {
      threads: Number(values.threads), registers: Number(values.registers), sharedBytes: Number(values.sharedBytes),
    });
    const slots = Array.from({ length: gpu.mostWarps }, (_, slot) => {
      const block = Math.floor(slot / warps);
      if (block >= blocks) return element("div", {});
      const box = element("div", { className: "lane", title: `a warp of block ${block}` }, `${block}`);
      box.style.setProperty("--lane", block * 7 % LANES);
      return box;
    });
    const rows = [...room].flatMap(([name, count]) => [
      element(count === blocks ? "b" : "span", {}, name),
      element("meter", { max: gpu.mostBlocks, value: Math.min(count, gpu.mostBlocks), ariaLabel: name }),
      element(count === blocks ? "b" : "span", {}, count === Infinity ? "any number" : counted(count, "block")),
    ]);
    return [
      verdict(`Occupancy ${percentOf(blocks * warps, gpu.mostWarps)}`, `${counted(blocks, "block")} an SM, limited by ${limit}`),
      blocks ? element("div", { className: "slots" }, ...slots) : complaint("Not even one block fits, so the launch would fail."),
      verdict("What fits", "if each resource were the only limit"),
      element("div", { className: "room" }, ...rows),
    ];
  }

  mountToy("occupancy-toy", [
    choiceField("gpu", "GPU", GPUS.map(({ name, title }) => [name, title.replace(/^an? /, "")])),
    sliderField("threads", "Threads in a block", 1, 1024, 32, 256),
    sliderField("registers", "Registers for a thread", 1, 255, 1, 32),
    sliderField("sharedBytes", "Shared bytes for a block", 0, Math.max(...GPUS.map(gpu => gpu.sharedKilobytes)) * 1024, 1024, 4096),
  ], {
    "A transpose": { threads: 256, registers: 32, sharedBytes: 4224 },
    "Tiny blocks": { threads: 32, registers: 32, sharedBytes: 0 },
    "A register tile": { threads: 256, registers: 128, sharedBytes: 16384 },
    "One register more": { threads: 256, registers: 129, sharedBytes: 16384 },
    "A large tile": { threads: 128, registers: 64, sharedBytes: 49152 },
  }, draw);
})();
