// The page of --report, as a browser reads it.

#include "common/testing/testing.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("the page stands alone, shows everything, and keeps source as text") {
  if (capture_program({"sh", "-c", "chromium --version"}).status != 0)
    return skip("there is no chromium");
  const TemporaryFolder folder;
  const std::filesystem::path source = folder / "<img src=x>.cu";
  write_file(source, R"(template <int kPad>
__global__ void flip(float* data) {  // </span></pre><script>document.title = "ran"</script> &amp;
	__shared__ float tile[32][32 + kPad];
	tile[threadIdx.y][threadIdx.x] = data[threadIdx.y * 32 + threadIdx.x];
	data[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
int main() {
  float* data;
  cudaMallocManaged(&data, 4096);
  flip<0><<<1, dim3(32, 32)>>>(data);
  cudaDeviceSynchronize();
})");
  const std::string page = folder / "page.html";
  CHECK(run("course-sim", {source, "--report", page}).status == 1);

  // A probe of our own asks the browser what it made of the page.
  write_file(page, read_file(page) + R"(<script>
const count = selector => document.querySelectorAll(selector).length;
const hot = [...document.querySelectorAll("summary")].sort((a, b) =>
    b.style.getPropertyValue("--heat") - a.style.getPropertyValue("--heat"))[0];
hot.click();
const seen = [`scripts=${count("script")}`, `fetches=${count("[src], [href], link, iframe")}`,
  `title=${document.title.length}`, `hot=${/tile\[threadIdx/.test(hot.innerText)}`,
  `drawn=${hot.parentNode.querySelector("svg").getBoundingClientRect().height > 20}`,
  `floors=${count(".bar") > 3}`, `marked=${count(".line.finding")}`,
  `fits=${document.documentElement.scrollWidth <= innerWidth}`];
document.body.append(seen.join(" "), " ", getComputedStyle(document.body).backgroundColor);
</script>)");
  for (const auto& [scheme, colour] :
       {std::pair("1", "rgb(255, 255, 255)"), {"0", "rgb(15, 20, 25)"}}) {
    const std::string shown =
        capture_program({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                         "--disable-background-networking", "--window-size=500,800",
                         "--user-data-dir=" + (folder / "profile").string(),
                         std::string("--blink-settings=preferredColorScheme=") + scheme,
                         "--dump-dom", "file://" + page})
            .output;
    CHECK(contains(
        shown,
        std::string(
            "scripts=2 fetches=0 title=14 hot=true drawn=true floors=true marked=2 fits=true ") +
            colour));
    for (const char* part :
         {"&lt;script&gt;document.title = \"ran\"&lt;/script&gt; &amp;amp;", "race on shared array",
          "Estimated: about", "32-way", "FLOP for each byte"}) {
      CHECK(contains(shown, part));
    }
  }
}
