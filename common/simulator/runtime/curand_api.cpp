// This file defines cuRAND's host API, which fills arrays with random numbers. NVIDIA's library has
// generators that run on the CPU and give the same sequences as those on a GPU. So each generator
// here is one of those, whose work is checked and ordered like a kernel's.
//
// Not every toolkit has cuRAND. So the library is loaded at the first call, and this file does
// without its header. Its enumerations are passed as plain ints.

#include <dlfcn.h>

#include "common/simulator/compiler/programs.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"

namespace course::sim {

struct RandomGenerator {
  void* on_cpu = nullptr;  // This is the library's own generator.
  bool is_for_host = false;
  cudaStream_t stream = nullptr;
};

namespace {

// These are values of curandStatus_t.
constexpr int kCurandSuccess = 0, kCurandNotInitialised = 101, kCurandLaunchFailure = 201,
              kCurandInitialisationFailed = 203;

// The library must call its own functions, and not those of the same names below.
void* curand_library() {
  static void* const library =
      dlopen((canonical(find_nvcc()).parent_path() / "../lib64/libcurand.so").c_str(),
             RTLD_LAZY | RTLD_DEEPBIND);
  return library;
}

template <class... Arguments>
int call_curand(const char* name, Arguments... arguments) {
  const ApiLock lock;
  void* const function = curand_library() ? dlsym(curand_library(), name) : nullptr;
  if (function) return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  refuse_unsupported("cuRAND's host API, because this toolkit has no libcurand.so", host_caller());
  return kCurandInitialisationFailed;
}

template <class... Arguments>
int call_generator(const char* name, const RandomGenerator* generator, Arguments... arguments) {
  return generator ? call_curand(name, generator->on_cpu, arguments...) : kCurandNotInitialised;
}

int create_generator(RandomGenerator** result, int kind, bool is_for_host) {
  void* on_cpu = nullptr;
  const int status = call_curand("curandCreateGeneratorHost", &on_cpu, kind);
  if (status == kCurandSuccess) *result = new RandomGenerator{on_cpu, is_for_host};
  return status;
}

void note_random_numbers(const char* name, const Range& range, cudaStream_t stream, Code code) {
  const Region& region = *GlobalMemory::instance().find(range.start);
  if (region.set) region.set->fill(range.start - region.start, range.bytes);
  Footprint writes{Action::kWrite};
  writes.add(range);
  if (Schedule* schedule = current_schedule())
    schedule->leave_out("cuRAND's calls have no estimate");
  StreamOrder::instance().submit(stream, {name, code, {writes}, true});
}

template <class T, class... Parameters>
int generate_numbers(const char* name, const RandomGenerator* generator, T* numbers,
                     std::size_t count, Parameters... parameters) {
  if (!generator || generator->is_for_host || count == 0)
    return call_generator(name, generator, numbers, count, parameters...);
  const ApiLock lock;
  const Code code = host_caller();
  const Range range{reinterpret_cast<Address>(numbers), count * sizeof(T)};
  const auto status = std::make_shared<int>(kCurandSuccess);  // A graph may keep the task.
  const Task task = [=, kept = *generator](cudaStream_t stream) {
    if (has_sticky_error()) return known_sticky_error();
    if (!check_transfer(numbers, range.bytes, Side::kDevice, "result", code, name)) {
      set_sticky_error(cudaErrorIllegalAddress);  // On a GPU, a kernel of cuRAND would fail.
      return cudaSuccess;
    }
    *status = call_generator(name, &kept, numbers, count, parameters...);
    if (*status == kCurandSuccess) note_random_numbers(name, range, stream, code);
    return cudaSuccess;
  };
  return enqueue(generator->stream, code, task) ? kCurandLaunchFailure : *status;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int curandGetVersion(int* version) { return call_curand(__func__, version); }

int curandCreateGenerator(RandomGenerator** generator, int kind) {
  return create_generator(generator, kind, false);
}
int curandCreateGeneratorHost(RandomGenerator** generator, int kind) {
  return create_generator(generator, kind, true);
}
int curandDestroyGenerator(RandomGenerator* generator) {
  const std::unique_ptr<RandomGenerator> owned(generator);
  return call_generator(__func__, generator);
}

int curandSetStream(RandomGenerator* generator, cudaStream_t stream) {
  if (!generator) return kCurandNotInitialised;
  generator->stream = stream;
  return kCurandSuccess;
}
int curandSetPseudoRandomGeneratorSeed(RandomGenerator* generator, unsigned long long seed) {
  return call_generator(__func__, generator, seed);
}
int curandSetGeneratorOffset(RandomGenerator* generator, unsigned long long offset) {
  return call_generator(__func__, generator, offset);
}
int curandSetGeneratorOrdering(RandomGenerator* generator, int ordering) {
  constexpr int kDynamicOrdering = 104;  // It depends on the GPU, so no CPU generator has it.
  if (ordering != kDynamicOrdering) return call_generator(__func__, generator, ordering);
  const ApiLock lock;
  refuse_unsupported("CURAND_ORDERING_PSEUDO_DYNAMIC", host_caller());
  return kCurandInitialisationFailed;
}
int curandSetQuasiRandomGeneratorDimensions(RandomGenerator* generator, unsigned dimensions) {
  return call_generator(__func__, generator, dimensions);
}
int curandGenerateSeeds(RandomGenerator* generator) { return call_generator(__func__, generator); }

int curandGenerate(RandomGenerator* generator, unsigned* numbers, std::size_t count) {
  return generate_numbers(__func__, generator, numbers, count);
}
int curandGenerateLongLong(RandomGenerator* generator, unsigned long long* numbers,
                           std::size_t count) {
  return generate_numbers(__func__, generator, numbers, count);
}
int curandGenerateUniform(RandomGenerator* generator, float* numbers, std::size_t count) {
  return generate_numbers(__func__, generator, numbers, count);
}
int curandGenerateUniformDouble(RandomGenerator* generator, double* numbers, std::size_t count) {
  return generate_numbers(__func__, generator, numbers, count);
}
int curandGenerateNormal(RandomGenerator* generator, float* numbers, std::size_t count, float mean,
                         float deviation) {
  return generate_numbers(__func__, generator, numbers, count, mean, deviation);
}
int curandGenerateNormalDouble(RandomGenerator* generator, double* numbers, std::size_t count,
                               double mean, double deviation) {
  return generate_numbers(__func__, generator, numbers, count, mean, deviation);
}
int curandGenerateLogNormal(RandomGenerator* generator, float* numbers, std::size_t count,
                            float mean, float deviation) {
  return generate_numbers(__func__, generator, numbers, count, mean, deviation);
}
int curandGenerateLogNormalDouble(RandomGenerator* generator, double* numbers, std::size_t count,
                                  double mean, double deviation) {
  return generate_numbers(__func__, generator, numbers, count, mean, deviation);
}
int curandGeneratePoisson(RandomGenerator* generator, unsigned* numbers, std::size_t count,
                          double mean) {
  return generate_numbers(__func__, generator, numbers, count, mean);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace course::sim
