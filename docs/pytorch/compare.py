"""Wraps a GEMM step as a PyTorch operator, checks it against torch.mm, and times both."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import torch
from torch.utils import benchmark, cpp_extension

Multiply = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def load(step: Path, function: str) -> Multiply:
    cpp_extension.load(
        name=f"course_{function}",
        sources=[str(Path(__file__).with_name("operator.cpp")), str(step)],
        extra_cflags=[f"-DGEMM={function}"],
        extra_cuda_cflags=["-std=c++20"],
        is_python_module=False,
    )
    multiply: Multiply = torch.ops.course.mm
    return multiply


def check(multiply: Multiply, m: int, n: int, k: int) -> None:
    a = torch.randn(m, k, device="cuda")
    b = torch.randn(n, k, device="cuda").T  # A view: its rows are not contiguous.
    exact = torch.mm(a.double(), b.double())
    allowed = k * 2**-23 * torch.mm(a.double().abs(), b.double().abs())
    if not ((multiply(a, b) - exact).abs() <= allowed).all():
        sys.exit(f"wrong at {m}x{n}x{k}")


def milliseconds(multiply: Multiply, size: int) -> float:
    a, b = torch.randn(2, size, size, device="cuda")
    timer = benchmark.Timer("multiply(a, b)", globals={"multiply": multiply, "a": a, "b": b})
    return float(timer.blocked_autorange(min_run_time=1).median) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", type=Path, help="a .cu file")
    parser.add_argument("function", help="its host function, which takes a, b, c, m, n and k")
    arguments = parser.parse_args()
    if not arguments.step.is_file():
        parser.error(f"there is no file '{arguments.step}'")
    if not arguments.function.isidentifier():
        parser.error(f"'{arguments.function}' is not a function's name")
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU")

    multiply = load(arguments.step, arguments.function)
    torch.manual_seed(1)
    for m, n, k in (1, 1, 1), (33, 65, 17), (255, 257, 129), (1024, 512, 768):
        check(multiply, m, n, k)
    print(f"{arguments.function} agrees with torch.mm. On {torch.cuda.get_device_name()}:")
    torch.set_float32_matmul_precision("highest")  # FP32, as ours is, and not TF32.
    for size in 256, 1024, 4096:
        ours, theirs = milliseconds(multiply, size), milliseconds(torch.mm, size)
        print(f"{size:6}: {ours:8.3f} ms, and torch.mm {theirs:8.3f} ms")


if __name__ == "__main__":
    main()
