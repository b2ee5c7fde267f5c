"""Holds the includes of engine/ and app/ to the layers that docs/architecture.md draws."""

from __future__ import annotations

import re
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE_ENDINGS = {".h", ".cpp", ".cu", ".cuh"}
MOST_COMPILED_FILES = 15  # in one folder

# Each layer, and those that it stands on. It may include those, and all that they may include.
# A folder belongs to the layer whose name is the longest prefix of its path.
LAYERS: dict[str, list[str]] = {
    "assets": [],
    "engine/base": [],
    "engine/formats": ["engine/base", "assets"],
    "engine/data": ["engine/formats"],
    "engine/cluster": ["engine/data"],
    "engine/algorithms": ["engine/cluster"],
    "engine/backends/reference": ["engine/cluster"],
    "engine/backends/float32": ["engine/cluster"],
    "engine/backends/float64": ["engine/cluster"],
    "engine/raster": ["engine/backends/float32"],
    "engine/backends/cpu": ["engine/raster"],
    "engine/backends/cuda": ["engine/raster", "engine/backends/float64"],
    "engine/backends": ["engine/backends/reference", "engine/backends/cpu", "engine/backends/cuda"],
    "engine/analysis": ["engine/algorithms", "engine/raster"],
    "engine/findings": ["engine/analysis"],
    "engine/results": ["engine/findings"],
    "engine/explore": ["engine/results"],
    "engine/check": ["engine/algorithms"],
    "engine/job": ["engine/backends", "engine/results"],
    "app/tasks": ["engine/job"],
    "app/document": ["app/tasks", "engine/check"],
    "app/view": ["app/document", "engine/explore"],
    "app/playback": ["app/view"],
    "app/inspect": ["app/playback"],
    "app/commands": ["app/view"],
    "app/persistence": ["app/commands", "app/playback"],
    "app/lessons": ["app/persistence"],
    "app/workspace": ["app/inspect", "app/lessons"],
    "app/scene": ["app/inspect"],
    "app/render": ["app/scene"],
    "app/canvas": ["app/render", "app/workspace"],
    "app/cli": ["app/canvas"],
    "app/presenter": ["app/canvas"],
    "app/workbench": ["app/canvas"],
}

# A library's headers, and the only layers that may include them.
LIBRARIES = {
    r"Q\w+|Qt\w+/.*": {"app/workbench"},
    r"GLFW/.*": {"app/presenter"},
    r"imgui.*": {"app/canvas"},
    r"epoxy/.*": {"app/render", "app/canvas"},
    r"cuda.*|cub/.*": {"engine/backends/cuda", "app/render"},
    r"tbb/.*": {"engine/base"},
}

# These are slow to compile, so no header may include them unless it is private to a few source files.
SLOW_LIBRARIES = r"(Eigen|cub|nlohmann|CLI)/.*"
MOST_USERS_OF_A_PRIVATE_HEADER = 4


def layer_of(path: str) -> str:
    matches = [layer for layer in LAYERS if path.startswith(layer + "/")]
    return max(matches, key=len, default="no layer")


def reachable_from(layer: str) -> set[str]:
    return {layer}.union(*(reachable_from(lower) for lower in LAYERS[layer]))


def crossings(path: str, text: str) -> list[str]:
    """The includes in a file that its layer may not have."""
    layer = layer_of(path)
    if layer not in LAYERS:
        return [f"{path} is in no layer"]
    found = [name for name in own_includes(text) if layer_of(name) not in reachable_from(layer)]
    for pattern, allowed in LIBRARIES.items():
        if layer not in allowed:
            found += [name for name in library_includes(text) if re.fullmatch(pattern, name)]
    return [f"{path} includes {name}" for name in found]


def own_includes(text: str) -> list[str]:
    return re.findall(r'^\s*#\s*include\s+"([^"]+)"', text, re.MULTILINE)


def library_includes(text: str) -> list[str]:
    return re.findall(r"^\s*#\s*include\s+<([^>]+)>", text, re.MULTILINE)


class Layers(unittest.TestCase):
    def setUp(self) -> None:
        paths = [path for top in ("engine", "app") for path in (ROOT / top).rglob("*")]
        self.sources = {
            path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
            for path in paths
            if path.suffix in SOURCE_ENDINGS
        }
        self.assertIn("engine/cluster/step.h", self.sources)

    def test_no_include_crosses_the_layers(self) -> None:
        self.assertEqual([line for path, text in self.sources.items() for line in crossings(path, text)], [])

    def test_a_crossing_is_noticed(self) -> None:
        for path, include in [
            ("engine/job/job.cpp", '"app/commands/options.h"'),
            ("engine/backends/cpu/backend.cpp", '"engine/backends/cuda/cuda.h"'),
            ("app/scene/scene.cpp", '"app/workspace/workspace.h"'),
            ("app/cli/fit.cpp", '"../workbench/main_window.h"'),
            ("app/canvas/overlay/keys.cpp", "<QString>"),
            ("app/elsewhere/new.cpp", "<vector>"),
        ]:
            self.assertEqual(len(crossings(path, f"#include {include}\n")), 1, path)

    def test_slow_libraries_stay_out_of_shared_headers(self) -> None:
        for path, text in self.sources.items():
            is_slow = any(re.fullmatch(SLOW_LIBRARIES, name) for name in library_includes(text))
            if is_slow and path.endswith((".h", ".cuh")):
                users = [user for user, its in self.sources.items() if path in own_includes(its)]
                self.assertLessEqual(len(users), MOST_USERS_OF_A_PRIVATE_HEADER, path)
                self.assertEqual([user for user in users if user.endswith((".h", ".cuh"))], [], path)

    def test_folders_stay_small(self) -> None:
        counts = Counter(Path(path).parent for path in self.sources if path.endswith((".cpp", ".cu")))
        self.assertEqual([folder for folder, count in counts.items() if count > MOST_COMPILED_FILES], [])

    def test_the_manual_names_every_layer(self) -> None:
        page = (ROOT / "docs/architecture.md").read_text("utf-8")
        self.assertEqual([layer for layer in LAYERS if f"`{layer}`" not in page], [])


if __name__ == "__main__":
    unittest.main()
