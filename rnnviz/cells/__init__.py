"""The RNN, GRU and LSTM as a textbook writes them, in NumPy. `kernels/` holds the fast version, which trains.

Each cell has the same two pure functions, so `bptt.py` can loop over any of them:

    forward(p, x, state)           -> the next state
    backward(p, x, state, d_next)  -> (d_state, d_p)

`p` holds the parameters by their symbols. A state is a tuple that begins with h. `d_foo` is ∂loss/∂foo, and has the
shape of foo. H is the number of hidden units, and I the size of an input.
"""

from collections.abc import Mapping

from rnnviz.core.arrays import Array

Parameters = Mapping[str, Array]
State = tuple[Array, ...]
