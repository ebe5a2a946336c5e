"""The model inside Detectron2's own trainer, predictor and evaluation loop."""

import json

import cv2
import numpy as np
import pytest
from detectron2.data import build_detection_test_loader, build_detection_train_loader
from detectron2.engine import DefaultPredictor, DefaultTrainer
from detectron2.evaluation import COCOEvaluator, inference_on_dataset
from helpers import same_weights, tiny_config
from pycocotools.coco import COCO

from partcount_d2 import InputError, PartCountEvaluator, PartCountMapper, Predictor, load_model
from partcount_d2.engine.export import export_run
from partcount_d2.engine.solver import build_optimizer


class UsersTrainer(DefaultTrainer):
    build_optimizer = staticmethod(build_optimizer)

    @classmethod
    def build_train_loader(cls, cfg):
        return build_detection_train_loader(cfg, mapper=PartCountMapper(cfg, is_train=True))

    @classmethod
    def build_evaluator(cls, cfg, dataset_name):
        return PartCountEvaluator(dataset_name)


def test_default_trainer_trains_both_halves_and_exports(scenes, tmp_path):
    cfg = tiny_config(overrides={"OUTPUT_DIR": str(tmp_path)})
    trainer = UsersTrainer(cfg)
    before = {key: value.clone() for key, value in trainer.model.named_parameters()}
    trainer.train()
    assert not same_weights(before, trainer.model.state_dict(), "detector")
    assert not same_weights(before, trainer.model.state_dict(), "counter")

    (tmp_path / "config.yaml").write_text(cfg.dump())
    with pytest.raises(InputError, match="--val"):
        export_run(tmp_path, tmp_path / "model")
    assert export_run(tmp_path, tmp_path / "model", scenes["val"]).categories[0].name == "cluster"


def test_the_stock_mapper_gets_a_clear_error(scenes, tmp_path):
    with pytest.raises(InputError, match="PartCountMapper"):
        DefaultTrainer(tiny_config(overrides={"OUTPUT_DIR": str(tmp_path)})).train()


def test_default_predictor_agrees_with_ours_and_may_not_shrink(scenes, trained_run, trained_model):
    photo = cv2.imread(str(scenes["val"].parent / "synthetic_100.jpg"))
    cfg = tiny_config(overrides={"MODEL.WEIGHTS": str(trained_run / "model_best.pth")})
    found = DefaultPredictor(cfg)(photo)["instances"]
    ours = sorted(Predictor(trained_model)(photo, "BGR"), key=lambda obj: -obj.score)
    assert found.pred_counts.tolist() == [obj.count for obj in ours] != []
    assert np.allclose(found.pred_boxes.tensor, [obj.box for obj in ours], atol=0.01)

    cfg.INPUT.MIN_SIZE_TEST = 120
    with pytest.raises(InputError, match="MIN_SIZE_TEST"):
        DefaultPredictor(cfg)(photo)


def test_inference_on_dataset_with_either_mapper(scenes, trained_model, tmp_path):
    cfg, model = tiny_config(), load_model(trained_model, "cpu")
    evaluator = PartCountEvaluator("scenes_val", str(tmp_path))
    stock = inference_on_dataset(model, build_detection_test_loader(cfg, "scenes_val"), evaluator)
    loader = build_detection_test_loader(cfg, "scenes_val", mapper=PartCountMapper(cfg, is_train=False))
    ours = inference_on_dataset(model, loader, evaluator)
    assert ours.pop("count_on_true_boxes")["objects"] == ours["bbox"]["objects"]
    assert ours == stock
    written = json.loads((tmp_path / "predictions.json").read_text())["annotations"]
    assert len(COCO(scenes["val"]).loadRes(written).anns) >= ours["count"]["objects"] > 0
    stock_boxes = inference_on_dataset(model, loader, COCOEvaluator("scenes_val"))["bbox"]
    assert stock_boxes["AP50"] == pytest.approx(ours["bbox"]["AP50"], abs=10)
