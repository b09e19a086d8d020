"""The objects in each image, from a COCO instances file."""

from cutline.datasets.json_files import coco_file_names, parse_json
from cutline.datasets.matching import Images
from cutline.datasets.reading import PathLike, naming, read_text
from cutline.datasets.records import as_name


def read_instances(path: PathLike) -> tuple[dict[str, set[str]], Images]:
    """The names of the classes in each image, in lower case, and the id of each image."""
    with naming(path):
        data = parse_json(read_text(path))
        try:
            names = coco_file_names(data)
            classes = {as_name(kind["id"]): kind["name"].lower() for kind in data["categories"]}
            objects: dict[str, set[str]] = {name: set() for name in names.values()}
            for box in data["annotations"]:
                image_id = str(as_name(box["image_id"]))
                image = names.setdefault(image_id, image_id)
                objects.setdefault(image, set()).add(classes[as_name(box["category_id"])])
        except (KeyError, TypeError, AttributeError):
            raise ValueError(
                "not a COCO instances file, which has images, categories, and annotations "
                "that each give an image_id and the category_id of one of those categories"
            ) from None
    return objects, {name: image_id for image_id, name in names.items()}
