"""A shipped language model, as it is stored, beside the n-grams counted on the text that it trained on.

    python -m benchmarks.language_models english tiny-shakespeare.txt

rnnviz/lessons/language/README.md says how to get each text. Exits with 1 unless the model beats every n-gram, both on
the end of that text and on the lesson's probe text.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from rnnviz.lessons.language.units import probe_text, shipped
from rnnviz.prediction import datasets, ngram
from rnnviz.prediction.predictor import held_out_loss


def main(name: str, file: str) -> int:
    model, stream = shipped(name), datasets.read(file, Path(file).read_bytes()).stream
    if stream.coding != model.coding:
        sys.exit(f"The {name} model was not trained on {file}: their alphabets differ.")
    probe = np.append(stream.steps[: stream.split], stream.coding.encode(probe_text(name)))
    won = True
    for label, data in ("Held out", stream), ("Probe text", replace(stream, steps=probe)):
        bits, ngrams = held_out_loss(model, data), ngram.held_out_bits(data)
        print(f"{label}: {bits:.3f} bits a character;", ", ".join(f"{n}-gram {b:.3f}" for n, b in ngrams.items()))
        won &= bits < min(ngrams.values())
    return int(not won)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
