#pragma once

// Calls NVIDIA's compiler. It needs no GPU.

#include <filesystem>
#include <string>

#include "common/simulator/compiler/links.hpp"
#include "common/support/process.hpp"
#include "common/support/temporary.hpp"

namespace course::sim {

Command nvcc_for(int architecture);  // The start of a command. 90 is compute capability 9.0.

// One source file with its options, and a folder for what nvcc makes of it.
class Nvcc {
 public:
  // Each option is one word: "-Ipath", "-isystem=path", "-include=path", "-DN=4", "-std=c++17".
  // `host_flags` go to the C++ compiler. The epilogue is added to the end of the file's text.
  Nvcc(const std::filesystem::path& source, const Command& options, int architecture,
       Command host_flags = {}, const std::string& epilogue = "");

  // Runs nvcc with these further options. Its messages name the real paths.
  Finished run(const Command& options) const;

  std::filesystem::path file(const std::string& name) const { return folder_ / name; }

  // The file with this extension that `-keep` has left in the folder.
  std::string kept(const std::string& extension) const;

  const Links& links() const { return links_; }

 private:
  TemporaryFolder folder_;
  Links links_;
  Command command_;
};

}  // namespace course::sim
