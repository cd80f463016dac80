"""`python -m rnnviz.cli.remake [LESSON …]` trains the runs in each lesson's weights/ folder again.

A lesson ships runs by giving its experiment a function `shipped_recipes()`.
"""

import argparse
from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from rnnviz.lessons import LESSONS, experiment_of
from rnnviz.training.shipped import path_of, ship
from rnnviz.training.torch_loop import TorchRecipe


def recipes_of(lesson: str) -> list[TorchRecipe[Any]]:
    return list(getattr(experiment_of(lesson), "shipped_recipes", list)())


def remake(recipes: Sequence[TorchRecipe[Any]], only_missing: bool = False) -> None:
    """Write these runs, and delete any others of their classes."""
    wanted = {path_of(recipe): recipe for recipe in recipes}
    for path, recipe in tqdm(wanted.items(), unit="run", disable=None):
        if not (only_missing and path.exists()):
            ship(recipe)
    for folder in {path.parent for path in wanted}:
        for stale in set(folder.glob("*.safetensors")) - wanted.keys():
            stale.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m rnnviz.cli.remake", description="Train the shipped runs.")
    parser.add_argument("lessons", nargs="*", metavar="LESSON", help="default: every lesson that ships runs")
    parser.add_argument("--missing", action="store_true", help="keep the runs that are there")
    given = parser.parse_args()
    try:
        remake([recipe for lesson in given.lessons or LESSONS for recipe in recipes_of(lesson)], given.missing)
    except (ValueError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
