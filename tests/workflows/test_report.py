import json
import re

from click.testing import CliRunner

from synthgen.cli import main
from tests.made_up_dataset import made_up_dataset


def test_compare_sets_the_shared_species_beside_ours(tmp_path):
    dataset = made_up_dataset(tmp_path / "set")
    photos = {
        "images": [{"id": 1, "file_name": "set/scenes/000000/0000.jpg", "width": 320, "height": 240}],
        "categories": [{"id": 1, "name": "Zebra"}, {"id": 2, "name": "rhino"}],
        "annotations": [{"image_id": 1, "category_id": n, "bbox": [0, 0, 77 * n, 20]} for n in (1, 2)],
    }
    (tmp_path / "real.json").write_text(json.dumps(photos))
    result = CliRunner().invoke(main, ["report", str(dataset.folder), "--compare", str(tmp_path / "real.json")])
    assert result.exit_code == 0, result.output
    row = re.search(r"real.json \(Zebra\)</td>(.*?)</tr>", (dataset.folder / "report.html").read_text(), re.DOTALL)
    assert re.findall(r">(\d+)<", row[1]) == ["1", "77", "77", "77"]
