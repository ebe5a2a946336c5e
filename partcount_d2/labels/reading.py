"""The one label reader: files to shapes, shapes to photos, labels to roles, and dots to objects."""

import logging
from pathlib import Path

from .doubts import Doubt, Doubts
from .files import blaming, read_documents
from .inspection import note_slips
from .model import Labels
from .objects import build_photo
from .options import NO_OPTIONS, LabelOptions
from .placing import place_markups
from .roles import decide_roles

# Sound labels have these too, or the command says itself what they mean for it.
_ONLY_FOR_CHECK = {Doubt.MISSING_PHOTO, Doubt.UNREADABLE_PHOTO, Doubt.OTHER_PHOTO, Doubt.TWO_BOXES}


def read_labels(path: Path, options: LabelOptions = NO_OPTIONS) -> Labels:
    """Read a label file or folder of any known format, and log a warning for all that had to be left out.

    A photo that is not found keeps the path that the file gives it, and the size 0 if the file gives none.
    """
    labels = read_labels_quietly(path, options)
    if kinds := [kind for kind in labels.doubts.kinds() if kind not in _ONLY_FOR_CHECK]:
        lines = "".join(f"\n  {kind.value}: {labels.doubts.total(kind)}" for kind in kinds)
        logging.getLogger(__name__).warning("%s: `partcount check` shows where these are:%s", path, lines)
    return labels


def read_labels_quietly(path: Path, options: LabelOptions) -> Labels:
    doubts = Doubts()
    documents = read_documents(path, options.dots, doubts)
    markups = place_markups(documents, path, options.images, doubts)
    with blaming(path):
        roles = decide_roles(documents, list(markups.values()), options, path)
    photos = []
    for photo_path, markup in markups.items():
        markup.exhaustive &= options.exhaustive
        with blaming(f"{markup.source}: {markup.name}"):
            photos.append(build_photo(photo_path, markup, roles, doubts))
        note_slips(photos[-1], markup.name, doubts)
    if len({photo.id for photo in photos} - {None}) < len(photos):
        for number, photo in enumerate(photos, 1):
            photo.id = number
    return Labels(roles.categories, photos, roles.category_ids, doubts)
