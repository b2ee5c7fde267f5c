"""kstep beside an old driver, various builds of ffmpeg, and a desktop's caches."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

KSTEP = os.environ["KSTEP"]
FFMPEG = shutil.which("ffmpeg")
OLD_DRIVER = "int cuDriverGetVersion(int* version) { *version = 11040; return 0; }"
CLIP = ["render", "blobs", "--steps", "0..1", "--size", "320x180", "-o"]


class Machine(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command: str, **variables: str) -> subprocess.CompletedProcess[str]:
        environment = os.environ | variables
        return subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
            timeout=300,
        )

    def clip_with(self, script: str, name: str) -> subprocess.CompletedProcess[str]:
        """Exports a clip through a shell script that stands in front of the real ffmpeg."""
        (self.folder / "ffmpeg").write_text(f"#!/bin/sh\nreal={FFMPEG}\n{script}\n")
        (self.folder / "ffmpeg").chmod(0o755)
        return self.call(KSTEP, *CLIP, name, PATH=f"{self.folder}:{os.environ['PATH']}")

    def stream_of(self, name: str) -> dict[str, str]:
        found = self.call("ffprobe", "-count_frames", "-show_streams", "-of", "json", name).stdout
        return dict(json.loads(found)["streams"][0])

    @unittest.skipUnless(os.environ["KSTEP_HAS_CUDA"] == "1", "the build has no CUDA")
    def test_a_driver_that_is_too_old_is_named_as_the_reason_for_the_cpu(self) -> None:
        (self.folder / "driver.c").write_text(OLD_DRIVER)
        self.call(os.environ["CC"], "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1").check_returncode()
        done = self.call(KSTEP, "fit", "blobs", LD_LIBRARY_PATH=str(self.folder))
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"CPU takes over.*driver supports CUDA 11\.4.*Update the driver")

    def test_the_chatter_of_ffmpeg_does_not_cost_a_clip(self) -> None:
        for name in ("a.gif", "a.mp4"):
            done = self.clip_with('echo "libva: no version information available" >&2; exec $real "$@"', name)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertGreater(int(self.stream_of(name)["nb_read_frames"]), 50)

    def test_a_clip_that_is_cut_short_is_refused_although_ffmpeg_succeeds(self) -> None:
        for name in ("a.gif", "a.mp4"):
            done = self.clip_with('$real "$@"; echo "No space left" >&2; truncate -s -5 /dev/fd/3', name)
            self.assertEqual(done.returncode, 3)
            self.assertIn("No space left", done.stderr)
            self.assertFalse((self.folder / name).exists())

    def test_an_mp4_has_its_colour_tags_with_any_encoder(self) -> None:
        for lacking, codec in [("nothing", "h264"), ("264", "mpeg4")]:
            done = self.clip_with(f'case "$*" in *{lacking}*) exit 1;; esac; exec $real "$@"', "a.mp4")
            self.assertEqual(done.returncode, 0, done.stderr)
            stream = self.stream_of("a.mp4")
            fields = [
                stream.get(name)
                for name in ("codec_name", "color_space", "color_primaries", "color_transfer")
            ]
            self.assertEqual(fields, [codec, "bt709", "bt709", "iec61966-2-1"])

    @unittest.skipUnless(Path(KSTEP).with_name("kstep-workbench").exists(), "the build has no windows")
    def test_an_installed_copy_has_its_file_type_and_its_manual(self) -> None:
        install = [
            os.environ["CMAKE"],
            "--install",
            str(Path(KSTEP).parents[1]),
            "--prefix",
            str(self.folder),
        ]
        self.call(*install).check_returncode()
        share = self.folder / "share"
        self.assertIn("application/x-kstep:*.kstep", (share / "mime/globs2").read_text())
        self.assertIn(
            "application/x-kstep=kstep.desktop", (share / "applications/mimeinfo.cache").read_text()
        )
        self.assertTrue((share / "doc/kstep/docs/workbench.md").exists())
        self.call(*install, DESTDIR=str(self.folder / "staged")).check_returncode()
        self.assertEqual(list((self.folder / "staged").rglob("mime*.cache")), [])


if __name__ == "__main__":
    unittest.main()
