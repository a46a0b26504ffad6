#include "08_backprop/framework/training/weights.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <course/transpose.hpp>

#include "common/files/npy.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"

namespace course::backprop {
namespace {

namespace fs = std::filesystem;
using Sides = std::vector<std::int64_t>;

// Several files cannot be replaced at once, but a folder can be renamed at once. So the files are
// written into kDraft, which becomes kFinished when they are all there. Only then do they move out.
constexpr const char *kDraft = ".saving", *kFinished = ".saved";

void move_finished_files(const fs::path& folder) {
  if (!fs::exists(folder / kFinished)) return;
  const std::vector<fs::path> files(fs::directory_iterator(folder / kFinished), {});
  for (const fs::path& file : files) fs::rename(file, folder / file.filename());
  fs::remove(folder / kFinished);
}

bool all_finite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
}

Sides stored_shape(const Layer& layer) {
  const ConvShape& z = layer.shape;
  return layer.dense ? Sides{z.k, z.taps()} : Sides{z.k, z.c, z.r, z.s};
}

std::vector<float> read_values(const fs::path& folder, const std::string& name,
                               const Sides& shape) {
  const fs::path path =
      fs::exists(folder / kFinished / name) ? folder / kFinished / name : folder / name;
  Tensor tensor = read_npy(path);
  if (tensor.shape != shape) {
    throw InputError(fmt::format(
        "'{}' has the shape ({}), but this network needs ({}); load weights of the same network",
        path.string(), fmt::join(tensor.shape, ", "), fmt::join(shape, ", ")));
  }
  if (!all_finite(tensor.values)) {
    throw InputError(fmt::format("'{}' holds NaN or infinity; load other weights", path.string()));
  }
  return std::move(tensor.values);
}

}  // namespace

bool are_finite(const Parameters& parameters) {
  return std::ranges::all_of(parameters, all_finite);
}

bool has_weights(const fs::path& folder, const Network& network) {
  return fs::exists(folder / kFinished) ||
         fs::exists(folder / (network.layers.front().name + ".weight.npy"));
}

void save_weights(const fs::path& folder, const Network& network, const Parameters& parameters) {
  require_folder(folder);
  move_finished_files(folder);
  fs::remove_all(folder / kDraft);
  require_folder(folder / kDraft);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Layer& layer = network.layers[i];
    const ConvShape& z = layer.shape;
    std::vector<float> channels_first(layer.weights());
    cpu_transpose({.rows = z.r * z.s, .cols = z.c, .batch = z.k}, parameters[i].data(),
                  channels_first.data());
    write_npy(folder / kDraft / (layer.name + ".weight.npy"), stored_shape(layer), channels_first);
    write_npy(folder / kDraft / (layer.name + ".bias.npy"), {z.k},
              std::span(parameters[i]).last(z.k));
  }
  fs::rename(folder / kDraft, folder / kFinished);
  move_finished_files(folder);
}

Parameters load_weights(const fs::path& folder, const Network& network) {
  Parameters parameters;
  for (const Layer& layer : network.layers) {
    const ConvShape& z = layer.shape;
    const std::vector<float> weights =
        read_values(folder, layer.name + ".weight.npy", stored_shape(layer));
    const std::vector<float> biases = read_values(folder, layer.name + ".bias.npy", {z.k});
    std::vector<float>& values = parameters.emplace_back(layer.weights());
    cpu_transpose({.rows = z.c, .cols = z.r * z.s, .batch = z.k}, weights.data(), values.data());
    values.insert(values.end(), biases.begin(), biases.end());
  }
  return parameters;
}

}  // namespace course::backprop
