"""Labels and a model's detections, in the form that plot means take."""

from partcount_d2.field.plot_means import CountedObject
from partcount_d2.inference.tables import at_edge
from partcount_d2.labels.model import Object, Photo


def counted(photo: Photo, objects: list[Object]) -> list[CountedObject]:
    return [
        CountedObject(str(photo.path), "", obj.count, obj.score, at_edge(obj, photo))
        for obj in objects
        if obj.count is not None
    ]
