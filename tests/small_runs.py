"""A quick model and small photos, for tests that run `predict` many times."""

import shutil

from PIL import Image

from partcount_d2.inference.model_folder import find_model, read_info, write_info
from partcount_d2.synthetic.grapes import render_scene

SCENE = render_scene(7, size=(480, 320), clusters=2, berry_radius=6)[0]


def small_model(folder):
    """The grape model, with the detector on a small copy."""
    shutil.copytree(find_model("grapes"), folder, ignore=shutil.ignore_patterns("*.safetensors"))
    info = read_info(folder)
    info.detector_size = 384
    write_info(folder, info)
    return folder


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def results_in(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("[!.]*.*")}
