#!/usr/bin/env python
"""Train or evaluate a partcount model, with the options of Detectron2's own train_net.py."""

import sys
from argparse import Namespace
from typing import Any

from detectron2.config import get_cfg
from detectron2.engine import default_argument_parser, default_setup, launch

from partcount_d2 import InputError, add_partcount_config
from partcount_d2.data.catalog import register_named_files
from partcount_d2.engine.checkpoint import Checkpointer
from partcount_d2.engine.trainer import Trainer


def main(args: Namespace) -> Any:
    cfg = get_cfg()
    add_partcount_config(cfg)
    cfg.merge_from_file(args.config_file, allow_unsafe=False)
    cfg.merge_from_list(args.opts)
    cfg.freeze()
    register_named_files([*cfg.DATASETS.TRAIN, *cfg.DATASETS.TEST])
    default_setup(cfg, args)

    if args.eval_only:
        model = Trainer.build_model(cfg)
        checkpointer = Checkpointer(model, cfg.OUTPUT_DIR)
        if not cfg.MODEL.WEIGHTS and not (args.resume and checkpointer.has_checkpoint()):
            raise InputError("--eval-only needs MODEL.WEIGHTS, or --resume and a checkpoint in OUTPUT_DIR")
        checkpointer.resume_or_load(cfg.MODEL.WEIGHTS, resume=args.resume)
        return Trainer.test(cfg, model)
    trainer = Trainer(cfg)
    trainer.resume_or_load(resume=args.resume)
    return trainer.train()


if __name__ == "__main__":
    args = default_argument_parser().parse_args()
    try:
        launch(main, args.num_gpus, args.num_machines, args.machine_rank, args.dist_url, args=(args,))
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
