// Runs each form of edge_forms.txt on its operands, on a GPU or on the simulator.
// edge_values_test.cpp writes edge_forms.inc and the operands, and reads the results.
//
// Usage: edge_values OPERANDS RESULTS

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>

#include "edge_case.hpp"

using namespace course::edge;

constexpr int kThreads = 256;

template <class To, class From>
__device__ To reinterpret(From from) {
  To to = 0;
  memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

// Each operand is in a register of each width. A form writes d or p, and perhaps e or q too. It may
// use t and u as it likes.
#define DECLARE_REGISTER(name, value)                                                            \
  asm volatile(".reg .b16 " name "16; .reg .b32 " name "32; .reg .b64 " name                     \
               "64;"                                                                             \
               "mov.b64 " name "64, %0; cvt.u32.u64 " name "32, %0; cvt.u16.u64 " name "16, %0;" \
               :                                                                                 \
               : "l"(std::uint64_t{value}))

#define READ_RESULT(name, predicate, result)                                               \
  asm volatile("cvt.u64.u16 t64, " name "16; cvt.u64.u32 u64, " name                       \
               "32;"                                                                       \
               "or.b64 t64, t64, u64; or.b64 t64, t64, " name                              \
               "64;"                                                                       \
               "selp.b64 u64, 0x8000000000000000, 0, " predicate "; xor.b64 %0, t64, u64;" \
               : "=l"(result))

// A block works on one form, and a thread on one case.
__global__ void run_forms(const Operands* operand_sets, const int* set_of_form, Result* results) {
  __shared__ Result shared_cells[kThreads];
  Result local_cell;
  const int form = blockIdx.y, number = blockIdx.x * kThreads + threadIdx.x;
  const Operands operands = operand_sets[set_of_form[form] * kCases + number];
  Result& result = results[form * kCases + number];

  DECLARE_REGISTER("x", operands.bits[0]);
  DECLARE_REGISTER("y", operands.bits[1]);
  DECLARE_REGISTER("z", operands.bits[2]);
  DECLARE_REGISTER("w", operands.bits[3]);
  DECLARE_REGISTER("d", 0);
  DECLARE_REGISTER("e", 0);
  DECLARE_REGISTER("t", 0);
  DECLARE_REGISTER("u", 0);
  asm volatile(
      ".reg .pred p, q, x_is_odd, y_is_odd; .reg .b64 global, shared, local;"
      "setp.ne.b32 p, 0, 0; setp.ne.b32 q, 0, 0;"
      "and.b32 t32, x32, 1; setp.ne.b32 x_is_odd, t32, 0;"
      "and.b32 t32, y32, 1; setp.ne.b32 y_is_odd, t32, 0;"
      "cvta.to.global.u64 global, %0; cvta.to.shared.u64 shared, %1; cvta.to.local.u64 local, %2;"
      :
      : "l"(&result), "l"(&shared_cells[threadIdx.x]), "l"(&local_cell)
      : "memory");

// Only an asm statement that has an operand reads %% as %.
#define PTX_FORM(index, text)                     \
  case index:                                     \
    asm volatile(text : : "n"(index) : "memory"); \
    break;
#define CPP_FORM(index, X, Y, expression)                          \
  case index: {                                                    \
    [[maybe_unused]] const X x = reinterpret<X>(operands.bits[0]); \
    [[maybe_unused]] const Y y = reinterpret<Y>(operands.bits[1]); \
    result = {reinterpret<std::uint64_t>(expression), 0};          \
    return;                                                        \
  }
  switch (form) {
#include "edge_forms.inc"
  }

  READ_RESULT("d", "p", result.first);
  READ_RESULT("e", "q", result.second);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::FILE* in = std::fopen(argv[1], "rb");
  std::FILE* out = std::fopen(argv[2], "wb");
  Header header;
  if (!in || !out || std::fread(&header, sizeof header, 1, in) != 1) return 2;

  Operands* operand_sets;
  int* set_of_form;
  Result* results;
  const std::size_t operand_count = header.set_count * kCases;
  const std::size_t result_count = header.form_count * kCases;
  cudaMallocHost(&operand_sets, operand_count * sizeof(Operands));
  cudaMallocHost(&set_of_form, header.form_count * sizeof(int));
  cudaMalloc(&results, result_count * sizeof(Result));
  if (std::fread(operand_sets, sizeof(Operands), operand_count, in) != operand_count ||
      std::fread(set_of_form, sizeof(int), header.form_count, in) != header.form_count)
    return 2;

  run_forms<<<dim3(kCases / kThreads, header.form_count), kThreads>>>(operand_sets, set_of_form,
                                                                      results);
  const std::unique_ptr<Result[]> on_host(new Result[result_count]);
  cudaMemcpy(on_host.get(), results, result_count * sizeof(Result), cudaMemcpyDeviceToHost);
  std::fwrite(on_host.get(), sizeof(Result), result_count, out);
  std::fclose(out);

  cudaFreeHost(operand_sets);
  cudaFreeHost(set_of_form);
  cudaFree(results);
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  std::printf("%s, CUDA %d.%d: %s\n", device.name, CUDART_VERSION / 1000,
              CUDART_VERSION % 1000 / 10, cudaGetErrorString(cudaGetLastError()));
}
