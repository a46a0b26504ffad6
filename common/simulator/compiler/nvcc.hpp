#pragma once

// This file calls NVIDIA's compiler, which needs no GPU.

#include <filesystem>
#include <string>

#include "common/simulator/compiler/links.hpp"
#include "common/support/process.hpp"
#include "common/support/temporary.hpp"

namespace course::sim {

// The result is the start of a command. The architecture 90 means compute capability 9.0.
Command nvcc_for(int architecture);

// An Nvcc holds one source file with its options, and a temporary folder for nvcc's output.
class Nvcc {
 public:
  // Each option is one word, such as "-Ipath", "-isystem=path", "-include=path" or "-DN=4".
  // `host_flags` go to the C++ compiler. `epilogue` is added to the end of the file's text.
  Nvcc(const std::filesystem::path& source, const Command& options, int architecture,
       Command host_flags = {}, const std::string& epilogue = "");

  // This function runs nvcc with these further options. The messages name the real paths.
  Finished run(const Command& options) const;

  std::filesystem::path file(const std::string& name) const { return folder_ / name; }

  // This function reads the file with this extension that `-keep` has left in the folder.
  std::string kept(const std::string& extension) const;

  const Links& links() const { return links_; }

 private:
  TemporaryFolder folder_;
  Links links_;
  Command command_;
};

}  // namespace course::sim
