#include "08_backprop/mine/training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "08_backprop/mine/network.hpp"
#include "common/device/device.hpp"
#include "common/harness/random.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::backprop {
namespace {

constexpr int kSmallBatch = 32, kLinesShown = 10;

struct Batch {
  std::vector<float> pictures, y;

  void add(const Examples& examples, int n) {
    const std::size_t pixels = std::size_t{1} * examples.side * examples.side;
    for (const float pixel : std::span(examples.pictures).subspan(n * pixels, pixels))
      pictures.push_back(2 * pixel - 0.5F);
    for (int c = 0; c < kClasses; ++c) y.push_back(c == examples.labels[n] ? 1 : 0);
  }
};

double mean_loss(const std::vector<float>& scores, const std::vector<float>& y) {
  double loss = 0;
  for (std::size_t first = 0; first < scores.size(); first += kClasses) {
    double total = 0;
    for (std::size_t i = first; i < first + kClasses; ++i) {
      total += std::exp(double{scores[i]});
      loss -= y[i] * scores[i];
    }
    loss += std::log(total);
  }
  return loss / kSmallBatch;
}

double share_right(SmallNetwork& network, const Examples& test) {
  int right = 0;
  for (int first = 0; first < test.count(); first += kSmallBatch) {
    Batch batch;
    for (int n = first; n < first + kSmallBatch; ++n) batch.add(test, n % test.count());
    const std::vector<float> scores = network.forward(batch.pictures);
    for (int n = 0; n < kSmallBatch && first + n < test.count(); ++n) {
      const auto row = scores.begin() + n * kClasses;
      right += std::max_element(row, row + kClasses) - row == test.labels[first + n];
    }
  }
  return 1.0 * right / test.count();
}

}  // namespace

void train_small_network(const Kernels& kernels, const Data& data, const Schedule& schedule) {
  const Examples& training = data.training;
  if (training.side < 7)
    throw InputError("the pictures are too small for this network; use some of 7×7 or more");
  print_heading(
      "A small CNN",
      fmt::format("{} training and {} test pictures of {},\n  on {}", with_commas(training.count()),
                  with_commas(data.test.count()), data.name, require_device()));
  SmallNetwork network(kernels, kSmallBatch, training.side, schedule.seed);
  const std::int64_t steps =
      std::int64_t{schedule.epochs} * std::max(1, training.count() / kSmallBatch);
  fmt::print("   step   loss\n");
  double total = 0;
  for (std::int64_t step = 1, shown = 0; step <= steps; ++step) {
    Batch batch;
    for (int n = 0; n < kSmallBatch; ++n)
      batch.add(training, static_cast<int>(random_bits(schedule.seed, step * kSmallBatch + n) %
                                           training.count()));
    total += mean_loss(network.forward(batch.pictures), batch.y);
    if (!std::isfinite(total))
      throw InputError(fmt::format("the loss is no longer finite at step {}; lower --rate", step));
    network.learn(batch.y, static_cast<float>(schedule.first_rate * (steps + 1 - step) / steps));
    if (step * kLinesShown / steps == shown * kLinesShown / steps) continue;

    const double loss = std::exchange(total, 0) / (step - shown);
    shown = step;
    fmt::print("  {:5}  {:5.3f}  {}\n", step, loss,
               std::string(static_cast<std::size_t>(std::clamp(20 * loss, 0.0, 60.0)), '#'));
    std::fflush(stdout);
  }
  fmt::print("It gets {:.1f}% of the test pictures right. Guessing would get 10%.\n",
             100 * share_right(network, data.test));
}

}  // namespace course::backprop
