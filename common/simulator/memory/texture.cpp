#include "common/simulator/memory/texture.hpp"

#include <fmt/format.h>

namespace course::sim {

Texture* TextureTable::find(std::uint64_t handle, Texture::Kind kind) {
  if (handle == 0 || handle > textures_.size()) return nullptr;
  Texture& texture = textures_[handle - 1];
  return texture.kind == kind && !texture.is_destroyed ? &texture : nullptr;
}

std::string TextureTable::describe_bad_handle(std::uint64_t handle, Texture::Kind kind) const {
  const bool wants_texture = kind == Texture::Kind::kTexture;
  const char* const wanted = wants_texture ? "texture" : "surface";
  if (handle == 0 || handle > textures_.size()) {
    return fmt::format("a {} object that {} did not make (its handle is {:#x})", wanted,
                       wants_texture ? "cudaCreateTextureObject" : "cudaCreateSurfaceObject",
                       handle);
  }
  const Texture& texture = textures_[handle - 1];
  if (texture.kind != kind)
    return fmt::format("a {} object as a {}", wants_texture ? "surface" : "texture", wanted);
  return fmt::format("a {} object that was destroyed at {}", wanted,
                     to_string(line_of(texture.destroyed_at)));
}

void TextureTable::destroy_all(Code code) {
  for (Texture& texture : textures_) {
    if (!std::exchange(texture.is_destroyed, true)) texture.destroyed_at = code;
  }
}

}  // namespace course::sim
