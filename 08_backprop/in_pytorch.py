"""The chapter's CNN in PyTorch: its baseline, and a second opinion on its gradients.

python3 in_pytorch.py FOLDER cpu|cuda reads weights/, pictures.npy and labels.npy from FOLDER.
It writes gradient/, and results.npy with the loss and the milliseconds of a step on the GPU.
"""

import statistics
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F


class Cnn(nn.Module):
    """Takes the folder that `08_backprop --save` wrote."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        state = {file.stem: torch.from_numpy(np.load(file)) for file in folder.glob("*.npy")}
        filters = len(state["conv1.bias"])
        self.conv1 = nn.Conv2d(1, filters, 5, padding=2)
        self.conv2 = nn.Conv2d(filters, 2 * filters, 5, padding=2)
        self.dense1 = nn.Linear(state["dense1.weight"].shape[1], 8 * filters)
        self.dense2 = nn.Linear(8 * filters, 10)
        self.load_state_dict(state)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        return self.dense2(F.relu(self.dense1(x.flatten(1))))


def require_close(what: str, result: torch.Tensor, wanted: torch.Tensor, most: float) -> None:
    error = float((result.detach().cpu() - wanted.detach()).norm() / wanted.detach().norm())
    if not error <= most:
        sys.exit(f"the timed step's {what} are off by {error:.1e}, where {most:.0e} is allowed")


def gradient_of(model: Cnn) -> torch.Tensor:
    return torch.cat([p.grad.flatten() for p in model.parameters() if p.grad is not None])


def time_under_graph(model: Cnn, x: torch.Tensor, y: torch.Tensor, on_cpu: Cnn) -> float:
    """The median time of a whole step, in milliseconds. `on_cpu` has the gradient to expect."""
    optimiser = torch.optim.SGD(model.parameters(), lr=1e-4, momentum=0.9, fused=True)

    def step() -> torch.Tensor:
        optimiser.zero_grad(set_to_none=True)
        scores: torch.Tensor = model(x)
        F.cross_entropy(scores, y).backward()
        optimiser.step()
        return scores

    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):  # cuDNN searches for its algorithms here.
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        scores = step()

    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    samples: list[float] = []
    for _ in range(25):
        start.record()
        for _ in range(20):
            graph.replay()
        stop.record()
        stop.synchronize()
        samples.append(start.elapsed_time(stop) / 20)

    # The very graph that was timed must take the CPU's step from the same weights. The scores show
    # its arithmetic. The gradient is looser, since a tie in pooling may break the other way.
    model.load_state_dict(on_cpu.state_dict())
    graph.replay()
    require_close("scores", scores, on_cpu(x.cpu()), 2e-5)
    require_close("gradients", gradient_of(model), gradient_of(on_cpu), 1e-2)
    return statistics.median(samples)


def main(folder: Path, device: str) -> None:
    x = torch.from_numpy(np.load(folder / "pictures.npy"))
    y = torch.from_numpy(np.load(folder / "labels.npy")).long()

    # The gradient comes from the CPU, since cuDNN's algorithms round so as to break ties.
    model = Cnn(folder / "weights")
    loss = F.cross_entropy(model(x), y)
    loss.backward()
    (folder / "gradient").mkdir(exist_ok=True)
    for name, parameter in model.named_parameters():
        np.save(folder / "gradient" / f"{name}.npy", parameter.grad.numpy())

    milliseconds = 0.0
    if device == "cuda":  # In strict FP32, and in the faster of the two layouts.
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
        milliseconds = min(
            time_under_graph(
                Cnn(folder / "weights").to(device, memory_format=layout),
                x.to(device, memory_format=layout),
                y.to(device),
                model,
            )
            for layout in (torch.contiguous_format, torch.channels_last)
        )
    np.save(folder / "results.npy", np.array([loss.item(), milliseconds], dtype=np.float32))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
