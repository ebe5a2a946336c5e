"""Tells the format of each label file by its content, and reads it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from ..errors import InputError, first_problem
from ..inference.model_folder import INFO, WEIGHTS
from ..own_files import is_untouched, read_ledger
from ..user_tables import possible_headers
from ..user_text import read_json, read_text, read_xml
from .doubts import DOUBTS_FILE, Doubt, Doubts
from .formats import coco, cvat, dots_table, label_studio, labelme, paper_csv, via, voc, yolo
from .markup import Document
from .walking import walk, with_suffix

_SUFFIXES = {".json", ".xml", ".txt", ".csv", ".tsv", ".xlsx"}
_DOTS = "a table of dots"
_KNOWN = (
    "partcount reads COCO JSON, CVAT XML, LabelMe, Label Studio JSON, VIA 1 and 2, YOLO, Pascal VOC, and CSV with "
    "the rows photo,class,x1,y1,x2,y2 and photo,class,x,y"
)
_Datasets = Callable[[Path], yolo.Dataset]  # by folder
_Found = tuple[str, Document | None]  # the format's name, and the content


def read_documents(path: Path, dots: Path | None, doubts: Doubts) -> list[Document]:
    """The labels in a file or folder, and then those in the table of dots."""
    datasets = cache(yolo.find_dataset)
    if path.is_dir():
        documents = _read_folder(path, dots, datasets, doubts)
    elif path.suffix.lower() == ".zip":
        raise InputError(f"{path}: unzip it first, and name the folder")
    else:
        kind, document = _read_file(path, datasets, doubts)
        if document is None:
            raise InputError(f"{path}: not a label file of a known format. {_KNOWN}.")
        if kind == _DOTS:
            raise InputError(f"{path}: holds only dots. Name the labels with the boxes, and give this table to --dots.")
        documents = [document]
    if dots is not None:
        with blaming(dots):
            table = _read_table(dots, doubts)[1] or dots_table.read(dots)
        if not table.markups:
            raise InputError(f"{dots}: holds no dots")
        if any(shape.box for markup in table.markups for shape in markup.shapes):
            raise InputError(f"{dots}: holds boxes, but --dots takes only dots: photo,x,y")
        table.adds_dots = True
        documents.append(table)
    return documents


def _read_folder(folder: Path, dots: Path | None, datasets: _Datasets, doubts: Doubts) -> list[Document]:
    found: dict[str, list[tuple[Path, Document]]] = {}
    results = []
    for path in with_suffix(walk(folder), _SUFFIXES):
        if _holds_no_labels(path) or (dots and dots.exists() and path.samefile(dots)):
            continue
        kind, document = _read_file(path, datasets, doubts)
        if document is None:
            doubts.add(Doubt.OTHER_FILE, path.relative_to(folder).as_posix())
        elif kind == "COCO" and _is_result(path):
            results.append((path, document))
        else:
            found.setdefault(kind, []).append((path, document))
    tables = [document for _, document in found.pop(_DOTS, [])]
    if results and not found:
        found["COCO"] = results
    else:
        for path, _ in results:
            doubts.add(Doubt.OWN_FILE, path.relative_to(folder).as_posix())
    if len(found) > 1 and not any(document.markups[0].shapes for _, document in found.get("YOLO", [])):
        for path, _ in found.pop("YOLO", []):  # only empty text files
            doubts.add(Doubt.OTHER_FILE, path.relative_to(folder).as_posix())
    if len(found) > 1:
        examples = ", ".join(f"{kind} ({files[0][0].relative_to(folder)})" for kind, files in found.items())
        raise InputError(f"{folder}: holds labels in several formats: {examples}. Name one file or sub-folder.")
    if not found:
        raise InputError(f"{folder}: holds no label file with boxes. {_KNOWN}.")
    for table in tables:
        table.adds_dots = True
    return [document for files in found.values() for _, document in files] + tables


def _holds_no_labels(path: Path) -> bool:
    return path.name.lower() in (*yolo.NAME_LISTS, DOUBTS_FILE) or path.name.endswith(cvat.TASK_LABELS)


def _is_result(path: Path) -> bool:
    """Predictions that nobody has corrected, or a model's record of the labels that it learned from."""
    in_model = all(path.with_name(name).exists() for name in (INFO, WEIGHTS))
    return in_model or is_untouched(path.parent, path.name, read_ledger(path.parent))


def _read_file(path: Path, datasets: _Datasets, doubts: Doubts) -> _Found:
    suffix = path.suffix.lower()
    with blaming(path):
        if suffix == ".json":
            content = read_json(path)
            for kind, module in ("COCO", coco), ("LabelMe", labelme), ("Label Studio", label_studio), ("VIA", via):
                if module.recognises(content):
                    return kind, module.read(path, content, doubts)
        elif suffix == ".xml":
            root = read_xml(path)
            for kind, module in ("CVAT", cvat), ("Pascal VOC", voc):
                if module.recognises(root):
                    return kind, module.read(path, root, doubts)
        elif suffix == ".txt" and yolo.recognises(text := read_text(path)):
            return "YOLO", yolo.read(path, text, datasets(path.parent))
        elif suffix in (*_SUFFIXES, ".xls"):
            return _read_table(path, doubts)
        elif not path.exists():
            raise InputError(f"{path}: no such file or folder")
    return "", None


def _read_table(path: Path, doubts: Doubts) -> _Found:
    headers = possible_headers(path)
    if any(header.issuperset(via.COLUMNS) for header in headers):
        return "VIA", via.read_csv(path, doubts)
    if any(map(dots_table.recognises, headers)):
        return _DOTS, dots_table.read(path)
    document = paper_csv.read(path)
    boxed = document and any(shape.box for markup in document.markups for shape in markup.shapes)
    return "the paper's CSV" if boxed else _DOTS, document


@contextmanager
def blaming(place: Path | str) -> Iterator[None]:
    """The formats' readers say what is wrong, and leave the file's name to this."""
    try:
        yield
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(f"{place}: {first_problem(error)}") from error
    except (ValueError, OverflowError) as error:
        raise InputError(f"{place}: {error}") from error
