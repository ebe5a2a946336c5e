"""Pascal VOC: an XML file per photo.

The VOC challenge counted pixels from 1. Corners are taken as they stand, as labelling tools write them unshifted.
"""

from pathlib import Path
from xml.etree.ElementTree import Element

from ..doubts import Doubt, Doubts
from ..markup import Document, Markup, number, rectangle


def recognises(root: Element) -> bool:
    return root.tag == "annotation"


def read(path: Path, root: Element, doubts: Doubts) -> Document:
    width, height = (int(number(root.findtext(f"size/{side}", "").strip() or 0)) for side in ("width", "height"))
    name = root.findtext("filename", "").strip() or path.stem
    markup = Markup(name, path, [], width, height, named_like_source=True)
    for index, obj in enumerate(root.iterfind("object")):
        for element in (obj, *obj.iterfind("part")):
            label, box = element.findtext("name", ""), element.find("bndbox")
            if box is None:
                doubts.add(Doubt.OTHER_SHAPE, f"{path.name}: {label!r} without a bndbox")
                continue
            shape = rectangle(label, *(number(box.findtext(side)) for side in ("xmin", "ymin", "xmax", "ymax")))
            shape.key, shape.links = (index, ()) if element is obj else (None, (index,))
            markup.shapes.append(shape)
    return Document([markup])
