// This is im2col in *pieces* of a few hundred patches, which stay in the cache. The pieces are
// divided among a fixed number of *lanes*. Here a lane is a list of pieces with its own part of the
// workspace, and any thread may run it. So the result does not depend on the number of threads.

#include <algorithm>
#include <course/cpu_gemm.hpp>
#include <utility>

#include "06_im2col_conv/lib/passes.hpp"
#include "06_im2col_conv/lib/strides.hpp"

namespace course {
namespace {

using namespace conv;
using Index = std::int64_t;

// At most 32 threads can work at once, and a piece has at most 384 patches.
constexpr int kMostLanes = 32, kMostPatches = 384;
constexpr CpuTuning kOneThread = {.threads = 1};

// A piece is some neighbouring patches of one picture.
struct Piece {
  int picture, first, count;
  float* lowered;
  float* own_gradient;  // The lane adds up the filters' gradient here.
  Workspace for_gemm;
};

ConvShape valid(const ConvShape& z) {
  require_valid(z);
  return z;
}

// Of `count` taps along one axis, returns the first that is inside the input, and the first past
// it.
std::pair<int, int> taps_inside(int start, int count, int dilation, int side) {
  const auto before = [&](int edge) {
    const int distance = std::max(0, edge - start);
    return std::min(count,
                    dilation == 1 || distance == 0 ? distance : (distance - 1) / dilation + 1);
  };
  return {before(0), before(side)};
}

class Pass {
 public:
  Pass(const ConvOptions& options, ConvPass pass)
      : z_(valid(options.shape)),
        pass_(pass),
        nchw_(options.layout == Layout::kNchw),
        in_(options.layout, z_.c, z_.h, z_.w),
        filter_(options.layout, z_.c, z_.r, z_.s),
        plane_(z_.p() * z_.q()),
        piece_(std::min(plane_, kMostPatches)),
        pieces_((plane_ - 1) / piece_ + 1),
        // Patches of one picture overlap, so one lane has to add up all of its input's gradient.
        together_(pass == ConvPass::kInputGradient ? pieces_ : 1),
        lanes_(std::min(kMostLanes, z_.n * pieces_ / together_)),
        gemm_bytes_(
            std::max(cpu_sgemm_workspace_bytes(product(piece_), kOneThread),
                     cpu_sgemm_workspace_bytes(product((plane_ - 1) % piece_ + 1), kOneThread))) {}

  std::size_t bytes() const { return lanes_ * lane_floats() * sizeof(float); }
  int lanes() const { return lanes_; }
  float* gradient_of_lane(const Workspace& workspace, int lane) const {
    return static_cast<float*>(workspace.data) + lane * lane_floats();
  }

  // Returns where a piece starts in the output, or in the output's gradient.
  Index in_output(const Piece& piece) const {
    return Index{piece.picture} * plane_ * z_.k + Index{piece.first} * (nchw_ ? 1 : z_.k);
  }

  // The output's piece is a row-major matrix of patches by filters, or for NCHW its transpose.
  GemmOptions product(int patches) const {
    const Index ld = nchw_ ? plane_ : z_.k;
    const auto op = [](bool transpose) { return transpose ? Op::kTranspose : Op::kNone; };
    if (pass_ == ConvPass::kInputGradient)
      return {.op_a = op(nchw_), .m = patches, .n = z_.taps(), .k = z_.k, .lda = ld};
    if (pass_ == ConvPass::kFilterGradient)
      return {.op_a = op(!nchw_), .m = z_.k, .n = z_.taps(), .k = patches, .beta = 1, .lda = ld};
    return {.order = nchw_ ? Order::kColumnMajor : Order::kRowMajor,
            .op_a = op(nchw_),
            .op_b = op(!nchw_),
            .m = patches,
            .n = z_.k,
            .k = z_.taps(),
            .beta = 1,
            .ldc = ld};
  }

  void for_each_piece(const Workspace& workspace, auto use) const {
#pragma omp parallel for schedule(dynamic) if (1.0 * z_.patches() * z_.taps() * z_.k > 1e6)
    for (int lane = 0; lane < lanes_; ++lane) {
      float* gradient = gradient_of_lane(workspace, lane);
      float* lowered = gradient + gradient_floats();
      const Workspace for_gemm{lowered + lowered_floats(), gemm_bytes_};
      std::fill_n(gradient, gradient_floats(), 0.0F);
      for (Index group = Index{lane} * together_; group < Index{z_.n} * pieces_;
           group += Index{lanes_} * together_) {
        for (auto i = static_cast<int>(group); i < group + together_; ++i) {
          const int first = i % pieces_ * piece_;
          use(Piece{i / pieces_, first, std::min(piece_, plane_ - first), lowered, gradient,
                    for_gemm});
        }
      }
    }
  }

  // Calls use(index in the piece's lowered matrix, index in the input, length) for each run of
  // values that lie side by side in both. The padding is left out.
  void for_each_run(const Piece& piece, auto use) const {
    const int q = z_.q(), planes = nchw_ ? z_.c : 1;
    for (int i = 0; i < piece.count; ++i) {
      const int top = (piece.first + i) / q * z_.stride_h - z_.pad_h,
                left = (piece.first + i) % q * z_.stride_w - z_.pad_w;
      const auto [first_r, end_r] = taps_inside(top, z_.r, z_.dilation_h, z_.h);
      const auto [first_s, end_s] = taps_inside(left, z_.s, z_.dilation_w, z_.w);
      const int width = z_.dilation_w == 1 ? end_s - first_s : 1;
      for (int c = 0; c < planes; ++c) {
        for (int r = first_r; r < end_r; ++r) {
          for (int s = first_s; s < end_s; s += width) {
            use(Index{i} * filter_.outer + c * filter_.channel + r * filter_.row + s * filter_.col,
                piece.picture * in_.outer + c * in_.channel + (top + r * z_.dilation_h) * in_.row +
                    (left + s * z_.dilation_w) * in_.col,
                width * in_.col);
          }
        }
      }
    }
  }

  void lower(const Piece& piece, const float* in) const {
    if (z_.pad_h > 0 || z_.pad_w > 0)
      std::fill_n(piece.lowered, Index{piece.count} * z_.taps(), 0.0F);
    for_each_run(piece, [&](Index to, int from, int length) {
      std::copy_n(in + from, length, piece.lowered + to);
    });
  }

 private:
  std::size_t gradient_floats() const {
    return pass_ == ConvPass::kFilterGradient ? z_.k * z_.taps() : 0;
  }
  std::size_t lowered_floats() const { return std::size_t{1} * piece_ * z_.taps(); }
  std::size_t lane_floats() const {
    return gradient_floats() + lowered_floats() + gemm_bytes_ / sizeof(float);
  }

  const ConvShape z_;
  const ConvPass pass_;
  const bool nchw_;
  const Strides in_, filter_;
  // A picture has plane_ patches, in pieces_ pieces of piece_. A lane takes together_ pieces in a
  // row.
  const int plane_, piece_, pieces_, together_, lanes_;
  const std::size_t gemm_bytes_;
};

}  // namespace

std::size_t cpu_conv_workspace_bytes(const ConvOptions& options, ConvPass pass) {
  return Pass(options, pass).bytes();
}

void cpu_convolve(const ConvOptions& options, const float* in, const float* filters,
                  const float* bias, float* out, Workspace workspace) {
  const Pass pass(options, ConvPass::kForward);
  require_tensors({{"in", in}, {"filters", filters}, {"out", out}});
  require_workspace(workspace, pass.bytes());
  const ConvShape& z = options.shape;
  const Strides strides(options.layout, z.k, z.p(), z.q());
  pass.for_each_piece(workspace, [&](const Piece& piece) {
    float* first = out + pass.in_output(piece);
    for (int i = 0; i < piece.count; ++i) {
      for (int k = 0; k < z.k; ++k)
        first[i * strides.col + k * strides.channel] = bias ? bias[k] : 0;
    }
    pass.lower(piece, in);
    cpu_sgemm(pass.product(piece.count), piece.lowered, filters, first, piece.for_gemm, kOneThread);
  });
}

void cpu_conv_input_gradient(const ConvOptions& options, const float* out_gradient,
                             const float* filters, float* in_gradient, Workspace workspace) {
  const Pass pass(options, ConvPass::kInputGradient);
  require_tensors(
      {{"out_gradient", out_gradient}, {"filters", filters}, {"in_gradient", in_gradient}});
  require_workspace(workspace, pass.bytes());
  const int picture = options.shape.c * options.shape.h * options.shape.w;
  pass.for_each_piece(workspace, [&](const Piece& piece) {
    if (piece.first == 0) std::fill_n(in_gradient + piece.picture * picture, picture, 0.0F);
    cpu_sgemm(pass.product(piece.count), out_gradient + pass.in_output(piece), filters,
              piece.lowered, piece.for_gemm, kOneThread);
    pass.for_each_run(piece, [&](Index from, int to, int length) {  // col2im
      for (int i = 0; i < length; ++i) in_gradient[to + i] += piece.lowered[from + i];
    });
  });
}

void cpu_conv_filter_gradient(const ConvOptions& options, const float* out_gradient,
                              const float* in, float* filter_gradient, Workspace workspace) {
  const Pass pass(options, ConvPass::kFilterGradient);
  require_tensors(
      {{"out_gradient", out_gradient}, {"in", in}, {"filter_gradient", filter_gradient}});
  require_workspace(workspace, pass.bytes());
  pass.for_each_piece(workspace, [&](const Piece& piece) {
    pass.lower(piece, in);
    cpu_sgemm(pass.product(piece.count), out_gradient + pass.in_output(piece), piece.lowered,
              piece.own_gradient, piece.for_gemm, kOneThread);
  });
  const int count = options.shape.k * options.shape.taps();
  std::fill_n(filter_gradient, count, 0.0F);
  for (int lane = 0; lane < pass.lanes(); ++lane) {
    const float* part = pass.gradient_of_lane(workspace, lane);
    for (int i = 0; i < count; ++i) filter_gradient[i] += part[i];
  }
}

}  // namespace course
