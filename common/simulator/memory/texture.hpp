#pragma once

// This file has what the handle of a texture object or of a surface object stands for.

#include <driver_types.h>
#include <texture_types.h>

#include <array>
#include <deque>
#include <vector>

#include "common/simulator/memory/code.hpp"
#include "common/simulator/memory/mapping.hpp"

namespace course::sim {

// A texel has one, two or four channels, all of one type.
struct TexelFormat {
  cudaChannelFormatKind kind = cudaChannelFormatKindFloat;  // It may also be Signed or Unsigned.
  int channel_bytes = 4, channels = 1;

  int bytes() const { return channel_bytes * channels; }
  bool is_float() const { return kind == cudaChannelFormatKindFloat; }
  bool is_signed() const { return kind == cudaChannelFormatKindSigned; }
};

// This is a box of texels in device memory. A GPU keeps a CUDA array in tiles, but no program can
// tell, so here it is kept row after row.
struct Image {
  Address start = 0;
  std::array<std::int64_t, 3> size = {1, 1, 1};  // Layers and the faces of cubes count as depth.
  std::size_t pitch = 0;

  Address row(std::int64_t y, std::int64_t z) const { return start + (z * size[1] + y) * pitch; }
};

struct Texture {
  enum class Kind : std::uint8_t { kTexture, kSurface };

  Kind kind = Kind::kTexture;
  cudaResourceDesc resource = {};
  cudaTextureDesc sampling = {};
  TexelFormat format = {};
  std::vector<Image> levels = {};  // A mipmap has several, and each is half as wide as the last.
  int dimensions = 1;              // The layers do not count.
  bool is_destroyed = false;
  Code destroyed_at = 0;
};

// Every object that the program has made. No handle is given out twice, so that the use of a
// destroyed object is always noticed.
class TextureTable {
 public:
  static TextureTable& instance() {
    // It is never destroyed, because static objects may still use it.
    static auto& table = *new TextureTable;
    return table;
  }

  std::uint64_t add(Texture texture) {
    textures_.push_back(std::move(texture));
    return textures_.size();
  }

  // It is null unless the handle names a live object of that kind.
  Texture* find(std::uint64_t handle, Texture::Kind kind);

  // This says what is wrong with a handle for which find() gave null: "a texture object that is 0".
  std::string describe_bad_handle(std::uint64_t handle, Texture::Kind kind) const;

  void destroy_all(Code code);

 private:
  std::deque<Texture> textures_;
};

}  // namespace course::sim
