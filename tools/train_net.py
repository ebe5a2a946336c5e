#!/usr/bin/env python
"""Train or evaluate a partcount model, with the options of Detectron2's own train_net.py."""

import logging
import os
import sys
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

import torch
import torch.distributed as dist
import yaml
from detectron2.config import CfgNode, get_cfg
from detectron2.engine import default_argument_parser, default_setup, launch
from detectron2.utils import comm

from partcount_d2.config import add_partcount_config
from partcount_d2.data.catalog import check_datasets, register_named_files
from partcount_d2.engine.checkpoint import Checkpointer
from partcount_d2.engine.divergence import stopping_on_nan
from partcount_d2.engine.trainer import Trainer
from partcount_d2.errors import InputError
from partcount_d2.safe_files import locked

_RESUME = "--resume goes on from the last checkpoint."


def read_config(args: Namespace) -> CfgNode:
    cfg = get_cfg()
    add_partcount_config(cfg)
    try:
        cfg.merge_from_file(args.config_file, allow_unsafe=False)
        cfg.merge_from_list(args.opts)
    except (AssertionError, KeyError, ValueError, OSError, yaml.YAMLError) as error:  # as yacs reports mistakes
        raise InputError(f"{args.config_file or '--config-file'} and its overrides: {error}") from error
    if args.eval_only:  # the checkpoint replaces them anyway
        cfg.MODEL.TIMM.PRETRAINED = cfg.MODEL.COUNTER.TIMM.PRETRAINED = False
    cfg.freeze()
    register_named_files([*cfg.DATASETS.TRAIN, *cfg.DATASETS.TEST])
    return cfg


def evaluate(cfg: CfgNode, resume: bool) -> None:
    check_datasets(cfg.DATASETS.TEST, cfg.MODEL.RETINANET.NUM_CLASSES)
    model = Trainer.build_model(cfg).eval()
    checkpointer = Checkpointer(model, cfg.OUTPUT_DIR)
    if not cfg.MODEL.WEIGHTS and not (resume and checkpointer.has_checkpoint()):
        raise InputError("--eval-only needs MODEL.WEIGHTS, or --resume and a checkpoint in OUTPUT_DIR")
    checkpointer.resume_or_load(cfg.MODEL.WEIGHTS, resume=resume)
    Trainer.test(cfg, model)


def train(cfg: CfgNode, resume: bool) -> None:
    trainer = Trainer(cfg)
    trainer.resume_or_load(resume=resume)
    # Python prints a fault's traceback anyway, and the other errors are to have none.
    logging.getLogger("detectron2.engine.train_loop").addFilter(lambda record: not record.exc_info)
    with stopping_on_nan(trainer.model, f"No checkpoint holds such weights. Lower SOLVER.BASE_LR; {_RESUME}"):
        trainer.train()


def main(args: Namespace) -> None:
    try:
        cfg = read_config(args)
        with locked(Path(cfg.OUTPUT_DIR)) if comm.is_main_process() and not args.eval_only else nullcontext():
            default_setup(cfg, args)
            (evaluate if args.eval_only else train)(cfg, args.resume)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("Stopped." if args.eval_only else f"Stopped. {_RESUME}", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    args = default_argument_parser().parse_args()
    if dist.is_torchelastic_launched():  # Detectron2's own launcher needs CUDA
        if torch.cuda.is_available():
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        dist.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
        main(args)
        dist.destroy_process_group()
    else:
        launch(main, args.num_gpus, args.num_machines, args.machine_rank, args.dist_url, args=(args,))
