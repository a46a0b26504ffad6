// Step 5: hand the whole step to the GPU at once, as a CUDA graph.
//
// Most of a step's kernels take a few microseconds, which is no longer than it takes to launch one.
// A graph is launched once for them all, and runs its independent branches side by side.
//
// While a stream is being captured, a launch only adds a node to the graph, and waiting for an
// event only adds an edge. So each task gets a stream of its own, and waits as step 4 says.

#include "08_backprop/steps/5_cuda_graph.hpp"

#include "common/device/resources.hpp"

namespace course::backprop {

std::function<void(cudaStream_t)> capture(const std::vector<Task>& tasks,
                                          const Addresses& addresses) {
  const Dependencies dependencies(tasks);
  const Stream origin;
  const std::vector<Stream> streams(tasks.size());
  Event begun;
  std::vector<Event> done(tasks.size());

  check(cudaStreamBeginCapture(origin.get(), cudaStreamCaptureModeGlobal), "starting a capture");
  begun.record(origin.get());
  for (int task = 0; task < std::ssize(tasks); ++task) {
    const cudaStream_t stream = streams[task].get();
    stream_wait_event(stream, begun);  // This draws the stream into the capture.
    for (const int earlier : dependencies.waits_for(task)) stream_wait_event(stream, done[earlier]);
    tasks[task].run(addresses, {true, stream});
    done[task].record(stream);
    stream_wait_event(origin.get(), done[task]);  // Every branch has to join the origin again.
  }
  cudaGraph_t recorded = nullptr;
  check(cudaStreamEndCapture(origin.get(), &recorded), "ending a capture");
  const std::unique_ptr<CUgraph_st, Release<cudaGraphDestroy>> graph(recorded);

  cudaGraphExec_t made = nullptr;
  check(cudaGraphInstantiate(&made, graph.get()), "preparing a graph");
  const std::shared_ptr<CUgraphExec_st> runnable(made, cudaGraphExecDestroy);
  return [runnable](cudaStream_t stream) {
    check(cudaGraphLaunch(runnable.get(), stream), "launching a graph");
  };
}

}  // namespace course::backprop
