import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

matplotlib.use("Agg")

# No deadline: an example's first call may have to compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def benchmark_data():
    folder = os.environ.get("RULELIT_DATA")
    if not folder or not (Path(folder) / "mushroom.arff").is_file():
        pytest.skip("needs the benchmark sets: run `rulelit data`, and set RULELIT_DATA")
    return Path(folder)
