"""RNN, LSTM and GRU: each step's forward rule with its backward rule beside it.

Every cell starts from one matrix product, a = W·z with z = [h_{t−1}; 1; x_t; 1], and differs only in
what it does to `a` element by element. Vectors are columns, one for each sequence in the batch.

    T  steps     H  hidden units    I  input size    C  columns of W, H + I + 2
    B  batch     n  H·B             R  rows of W     d_foo  ∂loss/∂foo
"""
