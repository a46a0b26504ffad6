#include <algorithm>
#include <array>

#include "common/harness/random.hpp"
#include "common/simulator/rewriter/rewrite.hpp"
#include "common/simulator/rewriter/translate.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using sim::rewrite;
using testing::contains;

static auto lines(const std::string& text) { return std::count(text.begin(), text.end(), '\n'); }

TEST_CASE("a launch becomes a call around a lambda") {
  CHECK(rewrite("add<<<g, b>>>(x, n);") ==
        "::course::sim::launch({COURSE_SIM_TEXT(add), COURSE_SIM_TEXT(x, n), __FILE__, __LINE__, "
        "COURSE_SIM_UNIT}, "
        "[=](const auto&... sim_arguments) { add(sim_arguments...); }, g, b)(x, n);");
}

TEST_CASE("the kernel may be qualified, a template or a pointer") {
  for (const std::string kernel :
       {"ns::k", "::k", "k<A<int>, (1 > 0)>", "table[i]", "(*p)", "s.k", "s->k"}) {
    CHECK(contains(rewrite("if (x) f(); else " + kernel + "<<<1, 1>>>();"),
                   "else ::course::sim::launch({COURSE_SIM_TEXT(" + kernel + ")"));
  }
}

TEST_CASE("a kernel tells its parameters and its bounds") {
  CHECK(contains(rewrite("__global__ void __launch_bounds__(N * 2, 1) k(const A<B, C>* a, int "
                         "n[2], int m = f(1, 2)) {}"),
                 R"(enter_kernel("a,n,m", N * 2, 1);)"));
}

TEST_CASE("only what is surely a local variable is watched") {
  const auto watches = [](const std::string& body) {
    return rewrite("__device__ void f() { " + body + " }").find("sim::local(") != std::string::npos;
  };
  for (const char* body : {"float x;", "T a = 1, b;", "ns::V<int> v[2] = {};",
                           "for (int i; i < 2;) {}", "if (x) { int* p; }"})
    CHECK_MESSAGE(watches(body), body);
  for (const char* body : {"float x = 0;", "return x;", "static int n;", "struct S { int x; };",
                           "switch (n) { int y; }", "a < b;", "int x; goto end;"})
    CHECK_MESSAGE(!watches(body), body);
}

TEST_CASE("chevrons may have spaces, and the configuration may shift") {
  CHECK(contains(rewrite("k << <n >> 5, f<int>(2) >> > (x);"), "n >> 5, f<int>(2) )  (x);"));
}

TEST_CASE("comments, literals and operators are left alone") {
  for (const char* source :
       {"// k<<<1, 1>>>(); \\\n __shared__ int x;", "/* __shared__ int x; */",
        R"(s = "\" k<<<1,1>>>();";)", "s = R\"x(\n)\" __shared__ int x; )x\";",
        "friend S& operator<<<T>(S&, V<V<V<T>>>(x));",
        "n = 1'000; c = '\"'; // \" __shared__ int x;", "__device__ int f(int x) { return x; }"}) {
    CHECK(rewrite(source) == source);
  }
}

TEST_CASE("each shared variable gets a reference") {
  const std::string result = rewrite("static __align__(16) __shared__ Pair<A, B> a[2][N / 2], b;");
  CHECK(contains(result, "typedef Pair<A, B> sim_type_a[2][N / 2], sim_type_b;"));
  CHECK(contains(result, R"(auto& a = ::course::sim::shared<sim_type_a>("a"))"));
  CHECK(contains(result, R"(auto& b = ::course::sim::shared<sim_type_b>("b"))"));
  CHECK_FALSE(contains(result, "__align__"));
}

TEST_CASE("device variables are announced") {
  const std::string result =
      rewrite("__constant__ float w[2] = {f(1), 2}, v; __device__ __managed__ int n;");
  CHECK(contains(result, R"(("w", w, ::course::sim::Storage::kConstant))"));
  CHECK(contains(result, R"(("v", v, ::course::sim::Storage::kConstant))"));
  CHECK(contains(result, R"(("n", n, ::course::sim::Storage::kManaged))"));
}

TEST_CASE("whatever the source, every line keeps its number") {
  constexpr std::array kPieces = {
      "k",      "<<<",      ">>>",       "(",           ")",           "<",       ">",
      "[",      "]",        "{",         "}",           ";",           ",",       " ",
      "\n",     "\r\n",     "\\\n",      "__shared__ ", "__device__ ", "extern ", "__align__",
      "return", "0",        "\"",        "'",           "R\"",         "//",      "/*",
      "*/",     "#define ", "#include ", "asm",         "::",          "=",       "é"};
  for (std::uint64_t seed = 0; seed < 20000; ++seed) {
    std::string source;
    for (std::uint64_t i = 0; i < 1 + seed % 40; ++i)
      source += kPieces[random_bits(seed, i) % kPieces.size()];
    REQUIRE_MESSAGE(lines(rewrite(source)) == lines(source), source);
  }
}

TEST_CASE("an attribute that is dropped leaves its lines behind") {
  CHECK(lines(rewrite("__shared__ __attribute__((section(\"a\\\r\nb\"))) int x;")) == 1);
}

TEST_CASE("only headers with CUDA in them, or under them, are copied") {
  const TemporaryFolder folder;
  write_file(folder / "main.cu", "\xEF\xBB\xBF#include \"outer.cuh\"\r\n#include \"plain.h\"\r\n");
  write_file(folder / "outer.cuh", "#include \"inner.cuh\"\n");
  write_file(folder / "inner.cuh", "#include \"outer.cuh\"\n__shared__ int x;\n");
  write_file(folder / "plain.h", "int f();\n");
  CHECK(sim::translate({folder / "main.cu"}, folder / "out.cpp").size() == 4);

  const std::string result = read_file(folder / "out.cpp");
  CHECK(contains(result, "/out.cpp.1.hpp\""));
  CHECK(contains(result, "/plain.h\""));
  CHECK_FALSE(contains(result, "\xEF"));
  CHECK(contains(read_file(folder / "out.cpp.2.hpp"), "sim_type_x"));
}
