import pytest
from detectron2.data import DatasetCatalog, MetadataCatalog
from label_samples import EXPECTED, digest, write_sample

from partcount_d2 import InputError, register_parts_dataset
from partcount_d2.data.catalog import dataset_labels, dataset_options, register_named_files
from partcount_d2.labels.reading import read_labels


def test_any_format_registers_with_the_readers_options(tmp_path):
    path, dots = write_sample(tmp_path, "yolo")
    register_parts_dataset("yolo_sample", path, dots=dots, objects="spike", parts="spikelet", exhaustive=False)
    assert digest(dataset_labels("yolo_sample")) == EXPECTED
    assert DatasetCatalog.get("yolo_sample")[0]["exhaustive"] is False
    assert MetadataCatalog.get("yolo_sample").part_names == ["spikelet"]
    assert digest(read_labels(path, dataset_options("yolo_sample"))) == EXPECTED


def test_a_folder_can_stand_for_a_datasets_name(tmp_path):
    write_sample(tmp_path, "labelme")
    register_named_files([str(tmp_path)])
    assert digest(dataset_labels(str(tmp_path))) == EXPECTED
    with pytest.raises(InputError, match="neither a registered dataset"):
        register_named_files(["no_such_dataset"])
