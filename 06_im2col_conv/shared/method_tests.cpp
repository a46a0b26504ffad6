#include "06_im2col_conv/shared/method_tests.hpp"

#include <algorithm>
#include <cmath>

#include "common/files/npy.hpp"
#include "common/harness/random.hpp"
#include "common/operations/convolution/example.hpp"
#include "common/operations/convolution/problem.hpp"
#include "common/report/results.hpp"
#include "common/support/text.hpp"

namespace course::testing {
namespace {

void for_each_method(const Methods& methods, const std::function<void(const Step&, Layout)>& use) {
  std::size_t count = 0;
  for (const Layout layout : {Layout::kNchw, Layout::kNhwc}) {
    for (const std::vector<Step>& steps : layout == Layout::kNchw ? methods.nchw : methods.nhwc) {
      for (const Step& step : steps) {
        if (step.is_baseline() || step.unmet_need()) continue;
        INFO(step.name);
        use(step, layout);
        ++count;
      }
    }
  }
  CHECK(count >= 4);
}

// Returns the numbers in `"key": [...]`, or none for null.
template <class T>
std::vector<T> json_list(const std::string& object, const std::string& key) {
  const std::size_t at = object.find('"' + key + "\": [");
  if (at == std::string::npos) return {};
  const std::size_t first = object.find('[', at) + 1;
  std::vector<T> values;
  for (const std::string& number :
       split(object.substr(first, object.find(']', first) - first), ','))
    values.push_back(std::stof(number));
  return values;
}

}  // namespace

ConvShape random_convolution(std::uint64_t seed, int largest, bool dilated) {
  auto up_to = [seed, index = 0](int most) mutable {
    return 1 + static_cast<int>(random_bits(seed, index++) % most);
  };
  ConvShape z{up_to(3), up_to(up_to(largest)), up_to(largest), up_to(largest),
              up_to(up_to(2 * largest))};
  z.stride_h = up_to(up_to(5));
  z.stride_w = up_to(up_to(5));
  if (seed % 3 != 0) {
    z.pad_h = up_to(4) - 1;
    z.pad_w = up_to(4) - 1;
  }
  z.r = up_to(std::min(5, z.h + 2 * z.pad_h));
  z.s = up_to(std::min(5, z.w + 2 * z.pad_w));
  if (dilated) {  // The input grows by as much as the patch does.
    z.dilation_h = up_to(3);
    z.dilation_w = up_to(4);
    z.h += z.span_h() - z.r;
    z.w += z.span_w() - z.s;
  }
  return z;
}

void check_worked_convolution(const Methods& methods) {
  const std::vector<float> by_hand = {4, 6, 3, 5, 4, 2, 6, 2, 4, 4, 1, 5, 3,
                                      4, 4, 2, 4, 3, 3, 4, 0, 2, 2, 4, 3};
  for_each_method(methods, [&](const Step& step, Layout layout) {
    CHECK(worked_example().run(step, layout).out == by_hand);
  });
}

void check_onnx_convolutions(const Methods& methods) {
  const std::filesystem::path file = outside_data("onnx_conv.json");
  if (file.empty()) return;
  const std::vector<std::string> objects = split(read_file(file), '{');
  REQUIRE(objects.size() == 2 + 10);
  for (std::size_t i = 2; i < objects.size(); ++i) {
    INFO("case ", i - 2);
    const auto ints = [&](const char* key) { return json_list<int>(objects[i], key); };
    const auto floats = [&](const char* key) { return json_list<float>(objects[i], key); };
    const std::vector<int> x = ints("input_shape"), f = ints("weight_shape"),
                           stride = ints("stride"), pad = ints("pad");
    const Example example{
        {x[0], x[1], x[2], x[3], f[0], f[2], f[3], stride[0], stride[1], pad[0], pad[1]},
        floats("input"),
        floats("weight"),
        floats("bias")};
    for_each_method(methods, [&](const Step& step, Layout layout) {
      CHECK(std::ranges::equal(example.run(step, layout).out, floats("expected"),
                               [](float a, float b) { return std::abs(a - b) < 2e-6; }));
    });
  }
}

void check_random_convolutions(const Methods& methods) {
  for_each_method(methods, [&](const Step& step, Layout layout) {
    const bool slow = kSimulated && step.uses_gpu();
    for (int seed = 0; seed < (slow ? 20 : 100); ++seed) {
      const Convolution problem(layout, seed % 4 != 0);
      const bool dilated = step.limits.dilation && seed % 5 > 2;
      const Shape shape = Convolution::shape(random_convolution(seed, slow ? 8 : 30, dilated));
      const Outcome outcome = Workbench(problem, shape, seed).run(step, {});
      CHECK(describe_trouble(outcome, step.name) == "");
      CHECK_FALSE(outcome.skipped);
    }
  });
}

void check_own_tensors(const std::string& chapter) {
  const TemporaryFolder folder;
  const Example worked = worked_example();
  write_npy(folder / "x.npy", {1, 1, 5, 5}, worked.in);
  write_npy(folder / "w.npy", {1, 1, 3, 3}, worked.filters);
  write_npy(folder / "b.npy", {1}, std::vector<float>{10});
  write_npy(folder / "tall.npy", {1, 1, 9, 1}, worked.filters);
  write_npy(folder / "deep.npy", {1, 3, 3, 1}, worked.filters);
  const auto with = [&](const char* filters, Command more) {
    more.insert(more.end(), {"--input", folder / "x.npy", "--weight", folder / filters, "--out",
                             folder / "y.npy"});
    return run(chapter, more);
  };
  check_refusal(with("tall.npy", {"--pad", "1"}),
                "the filter taller (9) than the padded input (7)");
  check_refusal(with("deep.npy", {}), "the input has 1 channels and the filters have 3");
  check_refusal(with("w.npy", {"--stride", "1,0"}), "stride_w is 0");
  check_refusal(with("w.npy", {"--pad", "1,2,3"}), "is malformed");
  check_refusal(with("w.npy", {"--dilation", "0"}), "dilation_h is 0");
  check_refusal(with("w.npy", {"--dilation", "1,2147483647"}), "wider (4294967295) than");
  check_refusal(with("w.npy", {"--dilation", "2", "--step", "im2col_nhwc"}), "it has no dilation");
  check_refusal(with("b.npy", {}), "reshape it to (K, C, R, S)");
  check_refusal(with("w.npy", {"--explain"}), "does not go with");
  CHECK_FALSE(std::filesystem::exists(folder / "y.npy"));

  REQUIRE(with("w.npy", {"--stride", "2", "--pad", "1,0", "--bias", folder / "b.npy"}).status == 0);
  CHECK(read_npy(folder / "y.npy").shape == std::vector<std::int64_t>{1, 1, 3, 2});
  CHECK(read_npy(folder / "y.npy").values == std::vector<float>{16, 15, 15, 14, 12, 14});

  // The taps are 100, 10 and 1. They lie two apart, on the digits 1 to 6.
  write_npy(folder / "x.npy", {1, 1, 1, 6}, std::vector<float>{1, 2, 3, 4, 5, 6});
  write_npy(folder / "row.npy", {1, 1, 1, 3}, std::vector<float>{100, 10, 1});
  REQUIRE(
      with("row.npy", {"--dilation", "1,2", "--pad", "0,1", "--step", "implicit_nhwc"}).status ==
      0);
  CHECK(read_npy(folder / "y.npy").values == std::vector<float>{24, 135, 246, 350});
}

}  // namespace course::testing
