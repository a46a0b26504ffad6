#include <fmt/format.h>

#include <cmath>

#include "08_backprop/framework/training/data.hpp"
#include "08_backprop/framework/training/weights.hpp"
#include "common/files/npy.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::backprop;
using namespace course::testing;
namespace fs = std::filesystem;

static std::string idx(const std::vector<int>& shape, const std::string& bytes) {
  std::string file = {0, 0, 8, static_cast<char>(shape.size())};
  for (const int side : shape)
    file += {0, 0, static_cast<char>(side >> 8), static_cast<char>(side)};
  return file + bytes;
}

static void write_set(const fs::path& prefix, const Examples& examples, char joint) {
  std::string pictures;
  for (const float pixel : examples.pictures)
    pictures += static_cast<char>(std::lround(255 * pixel));
  write_file(fmt::format("{}-images{}idx3-ubyte", prefix.string(), joint),
             idx({examples.count(), 28, 28}, pictures));
  write_file(fmt::format("{}-labels{}idx1-ubyte", prefix.string(), joint),
             idx({examples.count()}, {examples.labels.begin(), examples.labels.end()}));
}

struct SmallData {
  SmallData() {
    keep_first(data.training, 1280);
    keep_first(data.test, 200);
    write_set(folder / "train", data.training, '-');
    write_set(folder / "t10k", data.test, '.');
  }
  Finished train(Command more) const {
    more.insert(more.end(), {"--data", folder.path(), "--out", folder / "report"});
    return run("08_backprop", more);
  }

  Data data = generate_data();
  TemporaryFolder folder;
};

TEST_CASE_FIXTURE(SmallData, "it learns, draws, saves and loads") {
  const auto accuracy = [](const Finished& finished) {
    REQUIRE_MESSAGE(finished.status == 0, finished.output);
    return std::stod(finished.output.substr(finished.output.rfind('%') - 6));
  };
  const double learnt = accuracy(train({"--epochs", "6", "--save", folder / "weights"}));
  CHECK(learnt > 80);
  CHECK(accuracy(train({"--epochs", "0", "--load", folder / "weights"})) == learnt);
  CHECK(accuracy(train({"--epochs", "0"})) < 30);
  for (const std::string name : {"loss", "predictions", "filters", "tasks", "memory"}) {
    CHECK(read_file(folder / "report" / (name + ".svg")).ends_with("</svg>\n"));
  }
  CHECK(read_npy(folder / "weights/conv2.weight.npy").shape ==
        std::vector<std::int64_t>{32, 16, 5, 5});
}

TEST_CASE_FIXTURE(SmallData, "good weights are not replaced by untrained or diverged ones") {
  const fs::path weights = folder / "weights";
  REQUIRE(train({"--limit", "128", "--save", weights}).status == 0);
  const std::string before = read_file(weights / "conv1.weight.npy");
  check_refusal(train({"--epochs", "0", "--save", weights}), "untrained");
  for (const char* rate : {"1e20", "1e39"}) {
    const Finished diverged = train({"--limit", "128", "--rate", rate, "--save", weights});
    CHECK(diverged.status == 2);
    CHECK(contains(diverged.output, "lower --rate"));
  }
  CHECK(read_file(weights / "conv1.weight.npy") == before);
}

TEST_CASE_FIXTURE(SmallData, "a gzip file may have several members") {
  const fs::path labels = folder / "train-labels-idx1-ubyte";
  const std::string script =
      R"((head -c 5 "$0" | gzip; tail -c +6 "$0" | gzip) >"$0.gz" && rm "$0")";
  const auto before = read_data(folder.path()).training.labels;
  REQUIRE(capture_program({"sh", "-c", script, labels}).status == 0);
  CHECK(read_data(folder.path()).training.labels == before);
}

TEST_CASE_FIXTURE(SmallData, "the same seed gives the same weights") {
  const auto weights = [&](const char* seed) {
    REQUIRE(train({"--limit", "256", "--seed", seed, "--save", folder / "weights"}).status == 0);
    return load_weights(folder / "weights", cnn());
  };
  CHECK(weights("7") == weights("7"));
  CHECK(weights("7") != weights("8"));
}

TEST_CASE_FIXTURE(SmallData, "bad data and bad options are refused") {
  check_refusal(train({"--epochs", "-1"}), "whole number");
  check_refusal(train({"--rate", "nan"}), "--rate is 'nan'");
  check_refusal(train({"--load", folder / "none"}), "conv1.weight.npy");
  check_refusal(train({"--save", folder / "train-labels-idx1-ubyte"}), "cannot create the folder");
  CHECK(contains(train({"--rate", "1e30", "--limit", "512"}).output, "lower --rate"));

  const fs::path labels = folder / "t10k-labels.idx1-ubyte";
  const auto with_labels = [&](const std::string& content) {
    write_file(labels, content);
    return train({});
  };
  check_refusal(with_labels(idx({200}, std::string(199, 1))), "has 199 of its 200 values");
  check_refusal(with_labels(idx({199}, std::string(199, 1))), "has 200 pictures, but");
  check_refusal(with_labels(idx({200}, std::string(200, 10))), "has the label 10");
  check_refusal(with_labels(idx({200, 1, 1}, std::string(200, 1))), "swapped");
  check_refusal(with_labels("<html>Not found</html>"), "is not an IDX file");
  fs::remove(labels);
  check_refusal(train({}), "has no t10k-labels-idx1-ubyte");
}

TEST_CASE_FIXTURE(SmallData, "gzipped files are read, unless they are truncated") {
  const std::string pictures = folder / "train-images-idx3-ubyte";
  REQUIRE(capture_program({"gzip", pictures}).status == 0);
  CHECK(read_data(folder.path()).training.pictures == data.training.pictures);
  fs::resize_file(pictures + ".gz", fs::file_size(pictures + ".gz") - 3);
  check_refusal(train({}), "is truncated");
}

TEST_CASE("an interrupted save leaves one whole set of weights") {
  const Network network = cnn(1, 8, 2);
  const Parameters older = random_parameters(network, 1), newer = random_parameters(network, 2);
  const TemporaryFolder folder;
  save_weights(folder.path(), network, older);
  write_file(folder / "notes.txt", "mine");

  // A full disk stops it among the files: only the first layer's are this small.
  save_weights(folder / "wide", cnn(), random_parameters(cnn(), 1));
  const Finished stopped = capture_program({"sh", "-c", R"(ulimit -f 8 && exec "$@")", "sh",
                                            program("08_backprop"), "--step", "cpu", "--limit", "1",
                                            "--save", folder / "wide", "--out", folder / "report"});
  CHECK(stopped.status != 0);
  CHECK(fs::exists(folder / "wide/.saving/conv1.bias.npy"));
  CHECK(load_weights(folder / "wide", cnn()) == random_parameters(cnn(), 1));

  // Or it stops while the finished files move into place.
  save_weights(folder / ".saved", network, newer);
  fs::rename(folder / ".saved/conv2.bias.npy", folder / "conv2.bias.npy");
  CHECK(load_weights(folder.path(), network) == newer);
  save_weights(folder.path(), network, older);
  CHECK(load_weights(folder.path(), network) == older);
  CHECK(read_file(folder / "notes.txt") == "mine");
  CHECK_THROWS_WITH(load_weights(folder.path(), cnn()),
                    doctest::Contains("this network needs (16, 1, 5, 5)"));
}
