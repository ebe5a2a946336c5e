import json
from itertools import islice

import pytest
from detectron2.data import DatasetCatalog, MetadataCatalog
from helpers import tiny_config

from partcount_d2 import InputError, PartCountMapper, register_parts_dataset
from partcount_d2.data.catalog import check_datasets
from partcount_d2.data.loader import build_train_loader


@pytest.fixture
def changed_scenes(scenes, tmp_path_factory):
    """Registers the validation scenes with a change, and returns the dataset's name."""

    def register(change):
        content = json.loads(scenes["val"].read_text())
        change(content)
        path = tmp_path_factory.mktemp("changed") / "labels.json"
        path.write_text(json.dumps(content))
        register_parts_dataset(path.parent.name, path, scenes["val"].parent)
        return path.parent.name

    return register


def loader(names, learning, config="light_density", overrides=None):
    cfg = tiny_config(config, {"DATASETS.TRAIN": names} | (overrides or {}))
    return build_train_loader(cfg, learning, PartCountMapper(cfg, is_train=True))


def test_photos_without_objects_are_negatives_in_their_share(changed_scenes):
    names = ("scenes_train", changed_scenes(lambda content: content.update(annotations=[])))

    def empty_share(learning):
        batches = islice(loader(names, learning, overrides={"DATALOADER.SHARES": (1, 1)}), 50)
        return sum(len(photo["instances"]) == 0 for batch in batches for photo in batch) / 150

    assert empty_share("detector") == pytest.approx(0.5, abs=0.1)
    assert empty_share("counter") == 0


def test_counts_alone_serve_only_msr(changed_scenes):
    name = changed_scenes(lambda content: [annotation.pop("parts") for annotation in content["annotations"]])
    assert next(iter(loader((name,), "counter", "light_msr")))[0]["instances"].gt_counts.isfinite().any()
    with pytest.raises(InputError, match="MSRCounter"):
        loader((name,), "counter")


def test_a_detector_needs_some_background(changed_scenes):
    name = changed_scenes(lambda content: [image.update(exhaustive=False) for image in content["images"]])
    with pytest.raises(InputError, match="background"):
        loader((name,), "detector")


def test_classes_must_agree_with_the_config_and_each_other(changed_scenes):
    with pytest.raises(InputError, match="NUM_CLASSES to 1"):
        check_datasets(["scenes_train"], 2)
    first = changed_scenes(lambda content: content["categories"].append({"id": 2, "name": "leaf"}))
    second = changed_scenes(lambda content: content["categories"].insert(0, {"id": 2, "name": "leaf"}))
    with pytest.raises(InputError, match="order must agree"):
        check_datasets([first, second], 2)


def test_wgisd_is_registered(wgisd):
    records = DatasetCatalog.get("wgisd_countable_test")
    assert sum(len(a["parts"]) for record in records for a in record["annotations"]) == 1927
    assert not any(record["exhaustive"] for record in records)
    assert MetadataCatalog.get("wgisd_countable_test").part_names == ["berry"]
