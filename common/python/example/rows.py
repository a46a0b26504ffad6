from pathlib import Path

import kernel_course
import numpy as np

rows, cols = 1000, 300
x = np.random.default_rng(0).random((rows, cols), dtype=np.float32)
out = np.zeros(rows, np.float32)
block = 128
grid = (rows + block - 1) // block

kernels = kernel_course.load(Path(__file__).with_name("rows.cu"))
run = kernels.row_sums[grid, block](x, out, rows, cols)
np.testing.assert_allclose(out, x.sum(1), rtol=1e-5)
print(run)
