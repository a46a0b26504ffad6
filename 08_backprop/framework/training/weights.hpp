#pragma once

// Parameters as a folder of .npy files, with the names and shapes of PyTorch's state_dict:
// conv1.weight.npy is (K, C, R, S), dense1.weight.npy is (K, C·H·W), and conv1.bias.npy is (K).

#include <filesystem>

#include "08_backprop/framework/network.hpp"

namespace course::backprop {

// However it is interrupted, load_weights() finds either all the old files or all the new ones.
// Other files in the folder are left alone. Both throw InputError.
void save_weights(const std::filesystem::path& folder, const Network& network,
                  const Parameters& parameters);
Parameters load_weights(const std::filesystem::path& folder, const Network& network);

bool has_weights(const std::filesystem::path& folder, const Network& network);
bool are_finite(const Parameters& parameters);

}  // namespace course::backprop
