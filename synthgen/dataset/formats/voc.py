"""Pascal VOC, as its devkit, LabelImg, CVAT and Roboflow lay it out: an XML file of boxes for each picture."""

from pathlib import Path
from xml.etree.ElementTree import Element

from synthgen.core.detections import ANY_SPECIES
from synthgen.dataset.formats.files import Disk, files_in, picture_of, size_or_unknown, split_of_folder
from synthgen.dataset.formats.marks import Mark, MarkedImage, labelled_data, numbered_categories, turned_box
from synthgen.dataset.formats.parsing import holds, number, read_text, read_xml, reading
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.dataset.naming import split_named


def is_voc(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix.lower() == ".xml"
    return any(holds(file, b"<annotation") for file in _xml_files(path))


def _xml_files(folder: Path) -> list[Path]:
    """Not the sidecars that GIS tools leave beside photos."""
    return [file for file in files_in(folder, "*.xml", "*/*.xml", "*/*/*.xml") if not file.name.endswith(".aux.xml")]


def read_voc(path: Path) -> LabelledData:
    root, disk = path if path.is_dir() else path.parent, Disk()
    listed_splits = _listed_splits(root) or _listed_splits(root.absolute().parent)
    marked: list[MarkedImage] = []
    for file in _xml_files(path) if path.is_dir() else [path]:
        annotation = read_xml(file)
        if annotation.tag != "annotation" and path.is_dir():
            continue
        with reading(file):
            if annotation.tag != "annotation":
                raise ValueError("expected the XML of CVAT or of Pascal VOC")
            picture = picture_of(file, (annotation.findtext("filename") or "").strip(), disk)
            width, height = (int(number(annotation.findtext(f"size/{side}") or "0")) for side in ("width", "height"))
            size_px = (width, height) if min(width, height) > 0 else size_or_unknown(picture)
            marks = list(map(_mark, annotation.iterfind("object")))
        name = picture.relative_to(root.absolute()) if picture.is_relative_to(root.absolute()) else Path(picture.name)
        split = listed_splits.get(file.stem) or split_of_folder(file, root)
        marked.append((LabelledImage(len(marked) + 1, name.as_posix(), picture, size_px, split=split), marks))
    names = sorted({str(mark.category_id) for _, marks in marked for mark in marks}) or [ANY_SPECIES]
    return labelled_data(path, numbered_categories(names, marked), marked)


def _listed_splits(root: Path) -> dict[str, str | None]:
    lists = [file for file in files_in(root, "ImageSets/Main/*.txt") if "_" not in file.stem and split_named(file.stem)]
    return {name.strip(): split_named(file.stem) for file in lists for name in read_text(file).splitlines()}


def _mark(element: Element) -> Mark:
    name = (element.findtext("name") or "").strip()
    if not name:
        raise ValueError("an object has no name")
    left, top, right, bottom = (
        number(element.findtext(f"bndbox/{edge}"), f"a number as {name}'s {edge}")
        for edge in ("xmin", "ymin", "xmax", "ymax")
    )
    if right < left or bottom < top:
        raise ValueError(f"a box of {name} ends before it starts")
    box = [left, top, right - left, bottom - top]
    for attribute in element.iterfind("attributes/attribute"):
        if attribute.findtext("name") == "rotation":  # CVAT's
            box = turned_box(box, number(attribute.findtext("value")))
    # VOC neither rewards nor punishes finding a difficult animal.
    return Mark(name, box, is_crowd=(element.findtext("difficult") or "").strip().lower() in ("1", "true"))
