#include "08_backprop/framework/training/training.hpp"

#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <climits>
#include <cmath>
#include <numbers>

#include "08_backprop/framework/training/drawings.hpp"
#include "08_backprop/framework/training/weights.hpp"
#include "08_backprop/mine/training.hpp"
#include "08_backprop/step_lists.hpp"
#include "common/device/device.hpp"
#include "common/harness/random.hpp"
#include "common/runner/own_data.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::backprop {
namespace {

namespace fs = std::filesystem;

constexpr int kBatch = 128;

template <class Number>
Number number(const Options& options, const std::string& name, Number usual, Number least) {
  if (!options.given.contains(name)) return usual;
  const std::string& text = options.given.at(name);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && end == text.data() + text.size() && std::isfinite(value) &&
      value >= least)
    return value;
  throw InputError(fmt::format("{} is '{}'; give a {}number of at least {}", name, text,
                               std::is_integral_v<Number> ? "whole " : "", least));
}

Data choose_data(const Options& options) {
  if (options.given.contains("--data")) return read_data(options.given.at("--data"));
  if (fs::exists(kInstalledData)) return read_data(kInstalledData);
  fmt::print("\n");
  print_wrapped(
      "No data was found, so these pictures are generated. For real ones, give --data DIR, or "
      "run:");
  print_wrapped("  sudo apt-get install dataset-fashion-mnist");
  return generate_data();
}

InputError diverged(int epoch) {
  return InputError{fmt::format("the loss is no longer finite in epoch {}; lower --rate", epoch)};
}

class Training {
 public:
  Training(const Chapter& chapter, const Options& options)
      : options_(options),
        step_(choose_step(chapter, options, has_gpu() ? "graph" : "cpu").step),
        epochs_(number(options, "--epochs", 1, 0)),
        first_rate_(number(options, "--rate", 0.05, 0.0)),
        data_(choose_data(options)) {
    keep_first(data_.training, number(options, "--limit", INT_MAX, 1));
    keep_first(data_.test, number(options, "--limit", INT_MAX, 1));
    network_ = cnn(std::min(kBatch, data_.training.count()), data_.training.side);
  }

  void run() {
    const Method method = method_of(step_);
    const Parameters start = options_.given.contains("--load")
                                 ? load_weights(options_.given.at("--load"), network_)
                                 : random_parameters(network_, options_.seed);
    const fs::path out = options_.given_or("--out", "training_report"),
                   save = options_.given_or("--save", "");
    if (options_.given.contains("--save")) require_folder(save);  // Better now than after an epoch.
    if (!save.empty() && (epochs_ == 0 || first_rate_ == 0) && !options_.given.contains("--load") &&
        has_weights(save, network_)) {
      throw InputError(
          fmt::format("this would replace the weights in '{0}' with untrained ones; to test them, "
                      "use --load {0}",
                      save.string()));
    }
    require_folder(out);
    print_heading("The CNN",
                  fmt::format("{} training and {} test pictures of {}, on {}",
                              with_commas(data_.training.count()), with_commas(data_.test.count()),
                              data_.name, device_of(step_)));

    Trainer trainer(network_, start, method);
    Trainer::Dataset training = trainer.upload(data_.training), test = trainer.upload(data_.test);
    std::vector<int> predicted;
    fmt::print("  epoch   loss  test accuracy     time\n");
    for (int epoch = std::min(1, epochs_); epoch <= epochs_; ++epoch) {
      const auto begun = std::chrono::steady_clock::now();
      const std::string loss =
          epoch > 0 ? fmt::format("{:.3f}", train_epoch(trainer, training, epoch)) : "";
      predicted = trainer.classify(test);
      if (epoch > 0 && !(are_finite(trainer.parameters()) && trainer.scores_are_finite()))
        throw diverged(epoch);
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - begun;
      fmt::print("  {:5}  {:>5}  {:12.2f}%  {:>5} s\n", epoch, loss, 100 * accuracy(predicted),
                 three_digits(time.count()));
      std::fflush(stdout);
      if (!save.empty()) save_weights(save, network_, trainer.parameters());
    }
    if (!save.empty()) fmt::print("The weights are in {}.\n", save.string());
    draw(trainer, predicted, out);
  }

 private:
  // Returns the mean of the losses that it looked at. Looking makes the host wait for the GPU.
  double train_epoch(Trainer& trainer, Trainer::Dataset& dataset, int epoch) {
    const int steps = dataset.count / network_.batch, every = 1 + steps / 50;
    trainer.shuffle(dataset, random_bits(options_.seed, 1000 + epoch));
    std::optional<Progress> progress;
    double total = 0;
    int looks = 0;
    for (int step = 0; step < steps; ++step) {
      const double so_far = (epoch - 1 + 1.0 * step / steps) / epochs_;
      const double rate = first_rate_ * (1 + std::cos(std::numbers::pi * so_far)) / 2;
      trainer.step(dataset, step * network_.batch, static_cast<float>(rate));
      if ((steps - 1 - step) % every != 0) continue;

      const double loss = trainer.loss();
      if (!std::isfinite(loss)) throw diverged(epoch);
      losses_.push_back({(epoch - 1) * steps + step + 1, loss});
      total += loss;
      ++looks;
      progress.emplace(
          fmt::format("epoch {}, step {} of {}, loss {:.3f}", epoch, step + 1, steps, loss));
    }
    return total / looks;
  }

  double accuracy(const std::vector<int>& predicted) const {
    int right = 0;
    for (int n = 0; n < data_.test.count(); ++n) right += predicted[n] == data_.test.labels[n];
    return 1.0 * right / data_.test.count();
  }

  void draw(Trainer& trainer, const std::vector<int>& predicted, const fs::path& folder) const {
    if (!losses_.empty()) write_file(folder / "loss.svg", draw_losses(losses_));
    write_file(folder / "predictions.svg", draw_predictions(data_, predicted));
    write_file(folder / "filters.svg",
               draw_filters(network_.layers.front(), trainer.parameters().front()));
    write_file(folder / "tasks.svg", draw_tasks(trainer.graph()));
    write_file(folder / "memory.svg", draw_memory(trainer.graph()));
    print_wrapped(fmt::format("Drew {}predictions, filters, tasks and memory in {}.",
                              losses_.empty() ? "" : "loss, ", folder.string()));
  }

  const Options& options_;
  const Step& step_;
  int epochs_;
  double first_rate_;
  Data data_;
  Network network_{};
  std::vector<LossAt> losses_;
};

// The simulator gets through a few hundred steps in a minute.
void train_with_my_kernels(const Options& options) {
  for (const char* other : {"--save", "--load", "--out"}) {
    if (options.given.contains(other))
      throw InputError(fmt::format(
          "{} is for the full CNN, and --mine trains a smaller one; leave one out", other));
  }
  if (!options.steps.empty())
    throw InputError("--step is for the full CNN, and --mine trains a smaller one; leave one out");
  const Schedule schedule = {number(options, "--epochs", 1, 0), number(options, "--rate", 0.1, 0.0),
                             options.seed};
  const int limit = number(options, "--limit", has_gpu() ? INT_MAX : 6400, 1);
  const char* my = std::getenv("COURSE_MY");
  require_device();
  const Kernels kernels = build_kernels(options.given_or("--my", my ? my : ""));
  Data data = choose_data(options);
  keep_first(data.training, limit);
  keep_first(data.test, has_gpu() ? limit : std::min(limit, 1000));
  train_small_network(kernels, data, schedule);
}

}  // namespace

Mode training_mode() {
  return {"Training",
          {{"--data", "DIR", "The four IDX files of MNIST or Fashion-MNIST", false},
           {"--epochs", "N", "Passes over the data: 1 unless given, and 0 only tests", false},
           {"--rate", "X", "The first learning rate, 0.05, which falls to 0 along a cosine", false},
           {"--limit", "N", "Use only the first N training and test pictures", false},
           {"--save", "DIR", "Keep the weights here after each epoch, as .npy files", false},
           {"--load", "DIR", "Start from these weights", false},
           {"--out", "DIR", "Where the drawings go: training_report unless given", false},
           {"--mine", "", "Train a small CNN with the kernels of your solved exercises", false},
           {"--my", "DIR", "For --mine, the folder of your work (default: my/; or set COURSE_MY)",
            false}},
          [](const Chapter& chapter, const Options& options) {
            if (options.given.contains("--my") && !options.given.contains("--mine"))
              throw InputError("--my is for --mine; give both");
            options.given.contains("--mine") ? train_with_my_kernels(options)
                                             : Training(chapter, options).run();
            return kSuccess;
          }};
}

int train_briefly(const Chapter& chapter) {
  Options options;
  if (!has_gpu()) options.given["--limit"] = "5120";
  if (!fs::exists(kInstalledData)) options.given["--epochs"] = "2";
  Training(chapter, options).run();
  return kSuccess;
}

}  // namespace course::backprop
