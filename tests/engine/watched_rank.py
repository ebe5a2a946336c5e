"""Runs train_net.py with its arguments, but rank 1 gets no crops, and each rank saves the weights that it ends with."""

import runpy
import sys

import torch
from detectron2.utils import comm

from partcount_d2.engine.trainer import Trainer
from partcount_d2.modeling.crop_sampler import CropSampler

sample, train = CropSampler.__call__, Trainer.train


def train_and_save(trainer):
    train(trainer)
    torch.save(trainer.network.state_dict(), f"{trainer.cfg.OUTPUT_DIR}/rank_{comm.get_rank()}.pth")


if __name__ == "__main__":
    CropSampler.__call__ = lambda *arguments: None if comm.get_rank() else sample(*arguments)
    Trainer.train = train_and_save
    sys.argv.pop(0)
    runpy.run_path(sys.argv[0], run_name="__main__")
