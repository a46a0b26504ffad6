// Step 3: step 1's equations for any depth, written down as tasks instead of being run.
//
// Each task lists what it reads and what it writes. That is all that the next steps need to know.

#include <algorithm>

#include "08_backprop/framework/graph.hpp"
#include "08_backprop/framework/linear.hpp"

namespace course::backprop {
namespace {

using Kind = Task::Kind;

// A layer's tensors: its input, parameters, sums, output and delta.
struct Tensors {
  TensorId in, w, z, a, delta;
};

Pooling pooling_of(const Layer& layer) { return {layer.shape.p(), layer.shape.k, layer.pool}; }

struct Builder {
  TensorId kept(const std::string& name, std::size_t floats) {
    graph.tensors.push_back({name, floats, true});
    return static_cast<TensorId>(graph.tensors.size()) - 1;
  }
  TensorId temporary(const std::string& name, std::size_t floats) {
    const TensorId id = kept(name, floats);
    graph.tensors[id].kept = false;
    return id;
  }
  TensorId workspace(const std::string& task, std::size_t bytes) {
    return temporary("workspace of " + task, (bytes + 3) / sizeof(float));
  }

  void forward(const Layer& layer, Tensors t, bool relu) {
    const std::string name = "forward " + layer.name;
    const Product product = product_of(layer, ConvPass::kForward, on_gpu);
    const TensorId space = workspace(name, product.workspace_bytes);
    const auto run = [=](const Addresses& at, Place place) {
      product.run(at[t.in], at[t.w], at[t.z], {at[space], product.workspace_bytes}, place.stream);
      for_each(place, layer.outputs(),
               Activate{pooling_of(layer), relu, at[t.z], at[t.w] + layer.weights(), at[t.a]});
    };
    graph.tasks.push_back({Kind::kForward, name, {t.in, t.w}, {t.z, t.a, space}, run});
  }

  void loss(int batch, Tensors t) {
    const auto run = [=, y = graph.y, losses = graph.losses](const Addresses& at, Place place) {
      for_each(place, batch, SoftmaxLoss{batch, kClasses, at[t.a], at[y], at[losses], at[t.delta]});
    };
    graph.tasks.push_back({Kind::kLoss, "loss", {t.a, graph.y}, {graph.losses, t.delta}, run});
  }

  // A layer's delta, from that of the next layer and its weights.
  void delta(const Layer& layer, Tensors t, const Layer& next_layer, Tensors next) {
    const std::string name = "delta " + layer.name;
    const Product product = product_of(next_layer, ConvPass::kInputGradient, on_gpu);
    const TensorId space = workspace(name, product.workspace_bytes);
    const TensorId of_a = temporary("∂J/∂A " + layer.name, layer.outputs());
    const auto run = [=](const Addresses& at, Place place) {
      product.run(at[next.delta], at[next.w], at[of_a], {at[space], product.workspace_bytes},
                  place.stream);
      const RouteBack job{pooling_of(layer), at[t.z], at[t.a], at[of_a], at[t.delta]};
      const int across = job.windows_across();
      for_each(place, layer.shape.n * across * across * layer.shape.k, job);
    };
    graph.tasks.push_back(
        {Kind::kDelta, name, {next.delta, next.w, t.z, t.a}, {of_a, t.delta, space}, run});
  }

  TensorId weight_gradient(const Layer& layer, Tensors t) {
    const std::string name = "gradient " + layer.name;
    const Product weights = product_of(layer, ConvPass::kFilterGradient, on_gpu);
    const Product biases = bias_product_of(layer, on_gpu);
    const std::size_t bytes = std::max(weights.workspace_bytes, biases.workspace_bytes);
    const TensorId space = workspace(name, bytes), ones = graph.ones;
    const TensorId of_w = temporary("∂J/∂W " + layer.name, layer.parameters());
    const auto run = [=](const Addresses& at, Place place) {
      weights.run(at[t.delta], at[t.in], at[of_w], {at[space], bytes}, place.stream);
      biases.run(at[ones], at[t.delta], at[of_w] + layer.weights(), {at[space], bytes},
                 place.stream);
    };
    graph.tasks.push_back({Kind::kWeightGradient, name, {t.delta, t.in, ones}, {of_w, space}, run});
    return of_w;
  }

  void update(const Layer& layer, TensorId w, TensorId v, TensorId of_w) {
    const auto run = [=, rate = graph.rate](const Addresses& at, Place place) {
      for_each(place, layer.parameters(), Update{at[of_w], at[rate], at[v], at[w]});
    };
    graph.tasks.push_back(
        {Kind::kUpdate, "update " + layer.name, {of_w, graph.rate, v, w}, {v, w}, run});
  }

  bool on_gpu;
  Graph graph = {};
};

}  // namespace

Graph training_step(const Network& network, bool on_gpu) {
  const std::vector<Layer>& layers = network.layers;
  Builder b{on_gpu};
  Graph& graph = b.graph;
  graph.x = b.kept("X", network.batch * network.side * network.side);
  graph.y = b.kept("Y", network.batch * kClasses);
  graph.rate = b.kept("rate", 1);
  graph.losses = b.kept("losses", network.batch);
  int longest_sum = network.batch;  // Of a bias's gradient: over pictures, or over pixels.
  for (const Layer& layer : layers)
    longest_sum = std::max(longest_sum, layer.shape.p() * layer.shape.q());
  graph.ones = b.kept("ones", longest_sum);

  std::vector<Tensors> t;
  for (const Layer& layer : layers) {
    graph.parameters.push_back(b.kept("W " + layer.name, layer.parameters()));
    graph.velocities.push_back(b.kept("velocity " + layer.name, layer.parameters()));
    t.push_back({t.empty() ? graph.x : t.back().a, graph.parameters.back(),
                 b.temporary("Z " + layer.name, layer.sums()),
                 b.temporary("A " + layer.name, layer.outputs()),
                 b.temporary("δ " + layer.name, layer.sums())});
    b.forward(layer, t.back(), /*relu=*/&layer != &layers.back());
  }
  graph.scores = t.back().a;
  b.loss(network.batch, t.back());
  for (std::size_t i = layers.size(); i-- > 0;) {
    if (i > 0) b.delta(layers[i - 1], t[i - 1], layers[i], t[i]);
    b.update(layers[i], t[i].w, graph.velocities[i], b.weight_gradient(layers[i], t[i]));
  }
  return graph;
}

}  // namespace course::backprop
