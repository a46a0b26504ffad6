// The GPU's rules, as the simulator has them. docs/tests/playground_test.cpp holds the two together.
// A request is { addresses, width, loads }: one address for each lane that there is, in bytes.

const LANES = 32, BANKS = 32, BANK_BYTES = 4, SECTOR_BYTES = 32;

// Maps each key to the lanes that have it, lowest key first.
function groupLanes(lanes, keyOf) {
  const groups = new Map();
  for (const lane of lanes) groups.set(keyOf(lane), [...(groups.get(keyOf(lane)) ?? []), lane]);
  return new Map([...groups].sort(([a], [b]) => a - b));
}

// Global memory: the sectors that a request touches, each with its lanes.
function sectorsOf({ addresses }) {
  return groupLanes(addresses.keys(), lane => Math.floor(addresses[lane] / SECTOR_BYTES));
}

// A wavefront carries 128 bytes, so wide accesses are served a part of the warp at a time. When
// lanes load in pairs, one fetch feeds both, and twice as many fit.
function lanesPerWavefront({ addresses, width, loads }) {
  if (width <= BANK_BYTES) return LANES;
  const inPairs = bit => addresses.every((address, lane) => address === (addresses[lane ^ bit] ?? address));
  return BANKS * BANK_BYTES / width * (loads && (inPairs(1) || inPairs(2)) ? 2 : 1);
}

// Shared memory: the wavefronts of a request. Each maps a bank to the lanes that get one word from it.
function wavefrontsOf(request) {
  const lanes = [...request.addresses.keys()], part = lanesPerWavefront(request), all = [];
  for (let first = 0; first < lanes.length; first += part) {
    const words = groupLanes(lanes.slice(first, first + part), lane => Math.floor(request.addresses[lane] / BANK_BYTES));
    const wavefronts = [];
    for (const [word, readers] of words) {
      if (wavefronts.every(wavefront => wavefront.has(word % BANKS))) wavefronts.push(new Map());
      wavefronts.find(wavefront => !wavefront.has(word % BANKS)).set(word % BANKS, readers);
    }
    all.push(wavefronts);
  }
  return { wavefronts: all.flat(), ways: Math.max(...all.map(wavefronts => wavefronts.length)) };
}

// How many blocks each of an SM's resources has room for, and the least of those.
function occupancyOf(gpu, { threads, registers, sharedBytes }) {
  const QUARTERS = 4, REGISTERS_IN_QUARTER = 16384; // A warp's all lie in one quarter.
  const roundUp = (value, unit) => Math.ceil(value / unit) * unit;
  const warps = Math.ceil(threads / LANES);
  const warpsInQuarter = Math.floor(REGISTERS_IN_QUARTER / (roundUp(registers, 8) * LANES));
  const shared = gpu.architecture < 80 ? roundUp(sharedBytes, 256) : roundUp(sharedBytes + 1024, 128);
  const room = new Map([
    ["threads", Math.floor(gpu.mostWarps / warps)],
    ["blocks", gpu.mostBlocks],
    ["registers", Math.floor(warpsInQuarter * QUARTERS / warps)],
    ["shared memory", Math.floor(gpu.sharedKilobytes * 1024 / shared)],
  ]);
  const blocks = Math.min(...room.values());
  return { room, blocks, warps, limit: [...room.keys()].find(name => room.get(name) === blocks) };
}
