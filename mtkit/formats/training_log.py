"""Reading the log of train-nmt: a JSON object a line, each with its `event`."""

import json
from pathlib import Path
from typing import NamedTuple

from mtkit.streams import UserError, name_of, read_lines

FILE_NAME = "log.jsonl"


class Point(NamedTuple):
    updates: int
    epochs: float
    minutes: float
    loss: float
    bleu: float | None


class TrainingLog(NamedTuple):
    training: list[Point]
    validation: list[Point]
    averaged: list[Point]  # the dev scores of averaged weights


def read_training_log(path: str) -> TrainingLog:
    """`path` is the log or the folder that has it. A run in progress may have written half of the last line."""
    path = str(Path(path, FILE_NAME)) if Path(path).is_dir() else path
    points: dict[str, list[Point]] = {"train": [], "validation": [], "average": []}
    lines = list(read_lines(path))
    for number, line in enumerate(lines, 1):
        try:
            if line.strip() and (record := json.loads(line))["event"] in points:
                bleu = None if record["event"] == "train" else float(record["bleu"])
                when = int(record["update"]), float(record["epoch"]), record["seconds"] / 60
                points[record["event"]].append(Point(*when, float(record["loss"]), bleu))
        except (ValueError, TypeError, KeyError):
            if number == 1 or number < len(lines):
                raise UserError(f"{name_of(path)}, line {number}: not from train-nmt; give its {FILE_NAME}") from None
    if not any(points.values()):
        raise UserError(f"{name_of(path)} has no loss yet; let training run for longer")
    return TrainingLog(*points.values())
