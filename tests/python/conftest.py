import csv
import io

import pytest
from sample_table import JP

from nnclust.cli import main


@pytest.fixture
def run(tmp_path, capsys):
    """Saves `content` and runs a command on it. Gives the output's rows and standard error."""

    def call(content, *arguments, name="points.csv"):
        path = tmp_path / name
        if content is not None:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        command, *options = arguments or JP
        status = main([command, str(path), *map(str, options)])
        out, err = capsys.readouterr()
        if status:
            assert not out
            assert err.count("\n") == 1
        return list(csv.DictReader(io.StringIO(out))), err

    return call
