"""One weight, many steps: the gradient through h_t = f(w * h_(t-1) + x_t), from h_0 = 0. Needs NumPy."""

import numpy as np

W = 0.9
STEPS = 50
ACTIVATION = "linear"  # f: "linear" or "tanh"
NOISE = 0.1  # the standard deviation of the inputs
SEED = 0
SKIP = 0  # random draws before the first input

inputs = NOISE * np.random.RandomState(SEED).standard_normal(SKIP + STEPS)[SKIP:]

h = 0.0
factors = []  # dh_t/dh_(t-1)
for x in inputs.tolist():
    a = W * h + x
    if ACTIVATION == "tanh":
        h = np.tanh(a)
        factors.append(W / np.cosh(a) ** 2)  # w * (1 - h^2), in a form that is not 0 when h rounds to 1
    else:
        h = a
        factors.append(W)

# The chain rule multiplies the factors. Adding their logarithms instead cannot underflow or overflow.
with np.errstate(divide="ignore"):  # w = 0 gives -inf: a gradient of exactly 0
    log10_gradient = np.cumsum(np.log10(np.abs([1.0, *reversed(factors)])))
sign = np.cumprod(np.sign([1.0, *reversed(factors)]))  # a negative w flips it at every step

print("    k  log10 |dh_T/dh_(T-k)|     gradient")
for k, value in enumerate(log10_gradient):
    gradient = f"{sign[k] * 10 ** (value % 1):.3f}e{np.floor(value):+03.0f}" if np.isfinite(value) else "0"
    print(f"{k:5}  {value:21.6f}  {gradient:>11}")
