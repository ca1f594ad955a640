"""A program that calls the kernels which a first run reaches last, on a toy log, so that they are ready by then."""

import sys

import numpy as np

import iae_fast
from iae_fast.cli.startup import SCORING_TOO, start_quickly
from iae_fast.core.history import History
from iae_fast.methods.plus.config import Config
from iae_fast.methods.plus.replay import Delays, as_size_queries
from iae_fast.methods.plus.size import Forecaster
from iae_fast.methods.plus.size_training import draw_questions, fit_size_model, size_examples
from iae_fast.methods.plus.timeline import OrderedLog
from iae_fast.read.log import read
from iae_fast.runtime.workers import Workers
from iae_fast.settings import Settings

_TOY_LOG = {message: [(f"u{message + step}", message + step) for step in range(4)] for message in range(40)}


def call_size_model() -> None:
    history = History.of(read(_TOY_LOG).cascades)
    config, ordered = Config.of(history.log, Settings()), OrderedLog(history)
    delays = Delays(history.log, config.short_wait)
    model = fit_size_model(size_examples(ordered, delays, config, Workers()), history.log, delays)
    questions = draw_questions(history.log, delays, len(_TOY_LOG), np.random.default_rng(0))
    Forecaster(model, ordered).survivals(as_size_queries(ordered, questions, np.ones(len(questions.now))))


def call_scoring() -> None:
    train, _, test = iae_fast.split_log(_TOY_LOG)
    model = iae_fast.fit(train, "cooccurrence")
    model.evaluate(test)
    model.watch()
    model.rank(all_sources=True)


if __name__ == "__main__":
    start_quickly()
    call_size_model()
    if SCORING_TOO in sys.argv:
        call_scoring()
