"""Detectron2's DefaultTrainer with partcount's data, solver, evaluator and stages."""

import ctypes
import os
import platform
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.data import build_detection_test_loader
from detectron2.engine import DefaultTrainer, HookBase, TrainerBase, hooks
from detectron2.engine.defaults import create_ddp_model
from detectron2.evaluation.testing import flatten_results_dict
from detectron2.utils import comm

from ..data.catalog import check_datasets
from ..data.loader import build_mask_loader, build_train_loader
from ..data.mapper import PartCountMapper
from ..data.mask_mapper import MaskMapper
from ..errors import InputError
from ..evaluation.masks import MaskEvaluator
from ..evaluation.part_count import PartCountEvaluator
from ..metrics.summary import Figures
from ..modeling.proposals import proposes_masks
from . import solver
from .averaging import WeightAveraging
from .checkpoint import Checkpointer
from .precision import step_runner
from .ranks import share_buffers
from .run_record import write_run_record
from .stages import Stage, StagedTraining, plan_stages, stage_at


class Trainer(DefaultTrainer):
    build_optimizer = staticmethod(solver.build_optimizer)
    build_lr_scheduler = staticmethod(solver.build_lr_scheduler)

    def __init__(self, cfg: CfgNode) -> None:
        # DefaultTrainer's constructor has no way to pass options to DistributedDataParallel.
        TrainerBase.__init__(self)
        _keep_freed_memory()
        self.cfg = cfg = self.auto_scale_workers(cfg, comm.get_world_size())
        self.stages = plan_stages(cfg)
        check_datasets([*cfg.DATASETS.TRAIN, *cfg.DATASETS.TEST], cfg.MODEL.RETINANET.NUM_CLASSES)
        self._loaders = _train_loaders(cfg, self.stages)
        self.network = self.build_model(cfg)
        optimizer = self.build_optimizer(cfg, self.network)
        on_gpu = self.network.device.type == "cuda"
        model = create_ddp_model(
            self.network,
            device_ids=[torch.cuda.current_device()] if on_gpu else None,
            broadcast_buffers=False,
            find_unused_parameters=True,  # the frozen half of a stage
        )
        self._trainer = step_runner(model, self._batches(), optimizer, cfg.SOLVER.AMP.ENABLED)
        self.scheduler = self.build_lr_scheduler(cfg, optimizer)
        self.checkpointer = Checkpointer(model, cfg.OUTPUT_DIR, trainer=weakref.proxy(self))
        self.start_iter, self.max_iter = 0, cfg.SOLVER.MAX_ITER
        self._last_eval_results: dict[str, Any] = {}
        self.register_hooks(self.build_hooks())
        if comm.is_main_process():
            write_run_record(cfg)

    @classmethod
    def build_test_loader(cls, cfg: CfgNode, dataset_name: str) -> Iterable[list[dict[str, Any]]]:
        mapper = MaskMapper if proposes_masks(cfg) else PartCountMapper
        return build_detection_test_loader(cfg, dataset_name, mapper=mapper(cfg, is_train=False))

    @classmethod
    def build_evaluator(cls, cfg: CfgNode, dataset_name: str) -> PartCountEvaluator:
        folder = os.path.join(cfg.OUTPUT_DIR, "inference", Path(dataset_name).stem)
        if proposes_masks(cfg):
            return MaskEvaluator(dataset_name, cfg.MODEL.PROPOSALS.SIZE_LIMITS, folder)
        return PartCountEvaluator(dataset_name, folder)

    def build_hooks(self) -> list[HookBase]:
        cfg = self.cfg
        # Validation comes before the checkpoint, which must know the best result so far.
        staged = StagedTraining(cfg, self.network)
        found = [hooks.IterationTimer(), hooks.LRScheduler(), WeightAveraging(cfg, self.network), staged]
        if comm.is_main_process():
            found.append(hooks.PeriodicCheckpointer(self.checkpointer, cfg.SOLVER.CHECKPOINT_PERIOD))
            found.append(hooks.PeriodicWriter(self.build_writers()))
        return found

    def validate(self) -> Figures:
        """Score and log all of DATASETS.TEST. The first one's figures choose a counter's best checkpoint."""
        share_buffers(self.network)
        names = self.cfg.DATASETS.TEST
        self._last_eval_results = results = self.test(self.cfg, self.network)
        self.storage.put_scalars(**flatten_results_dict(results), smoothing_hint=False)
        comm.synchronize()
        if proposes_masks(self.cfg):  # its last weights stand, which the schedule has settled
            return {}
        return results[names[0]] if len(names) > 1 else results

    def state_dict(self) -> dict[str, Any]:
        # Detectron2 0.6 leaves out the optimiser. This is the key that its main branch uses.
        return TrainerBase.state_dict(self) | {"_trainer": self._trainer.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        TrainerBase.load_state_dict(self, state)
        self._trainer.load_state_dict(state["_trainer"])
        solver.seek_schedule(self.scheduler, self.iter + 1)

    def _batches(self) -> Iterator[list[dict[str, Any]]]:
        while True:
            stage = stage_at(self.stages, self.iter)
            for batch in self._loaders[stage]:
                yield batch
                if self.iter not in stage.steps:
                    break


def _train_loaders(cfg: CfgNode, stages: list[Stage]) -> dict[Stage, Iterable[list[dict[str, Any]]]]:
    if not proposes_masks(cfg):
        mapper = PartCountMapper(cfg, is_train=True)
        return {stage: build_train_loader(cfg, stage.learning, mapper) for stage in stages}
    if [stage.learning for stage in stages] != ["both"]:
        raise InputError("MaskProposer trains as one: leave MODEL.PARTCOUNT.TRAIN and SOLVER.DETECTOR_SHARE unset")
    return {stages[0]: build_mask_loader(cfg)}


def _keep_freed_memory() -> None:
    """glibc hands large tensors back to the system at each step. Fetching them again takes 40% of a CPU's time."""
    if platform.libc_ver()[0] == "glibc":
        m_trim_threshold, m_mmap_max = -1, -4
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(m_trim_threshold, -1)
        mallopt(m_mmap_max, 0)
