"""Printed figures, as Poppler and the formats' own headers describe them."""

from __future__ import annotations

import re
import struct
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from export_case import KSTEP, ExportCase

POINTS_PER_CM = 72 / 2.54


class PrintedFigures(ExportCase):
    def size_of(self, pdf: Path) -> list[float]:
        return [
            float(side)
            for side in re.findall(r"Page size: +(\S+) x (\S+)", self.output_of("pdfinfo", str(pdf)))[0]
        ]

    def font_sizes(self, pdf: Path) -> dict[str, float]:
        """Of each text, in points."""
        page = ElementTree.fromstring(
            self.output_of("pdftohtml", "-xml", "-stdout", "-i", "-zoom", "3", str(pdf))
        )
        sizes = {font.get("id"): float(font.attrib["size"]) / 3 for font in page.iter("fontspec")}
        return {"".join(text.itertext()).strip(): sizes[text.get("font")] for text in page.iter("text")}

    def images_in(self, pdf: Path) -> list[list[str]]:
        return [line.split() for line in self.output_of("pdfimages", "-list", str(pdf)).splitlines()[2:]]

    def pixels_of(self, ppm: Path) -> np.ndarray[Any, Any]:
        header = re.match(rb"P6\s(\d+) (\d+)\s255\s", ppm.read_bytes())
        assert header
        return (
            np.frombuffer(ppm.read_bytes()[header.end() :], np.uint8)
            .reshape(int(header[2]), int(header[1]), 3)
            .astype(int)
        )

    def test_six_panels_have_letters_shared_axes_embedded_fonts_and_no_image(self) -> None:
        pdf = self.render("six.pdf", "sample:faithful", "-k", "2", "--init", "first", "--steps", "0..4,end")
        np.testing.assert_allclose(self.size_of(pdf), [15 * POINTS_PER_CM, 10 * POINTS_PER_CM], atol=0.01)
        text = self.output_of("pdftotext", str(pdf), "-")
        self.assertEqual(sorted(re.findall(r"\((\w)\)", text)), list("abcdef"))
        self.assertEqual((text.count("eruptions"), text.count("waiting")), (3, 2))
        self.assertEqual(self.font_sizes(pdf)["80"], 8)
        for font in self.output_of("pdffonts", str(pdf)).splitlines()[2:]:
            self.assertRegex(font, r"Inter.* yes +yes +yes")
        self.assertEqual(self.images_in(pdf), [])

    def test_the_type_has_the_size_that_was_asked_for(self) -> None:
        pdf = self.render(
            "chart.pdf", "blobs", "--chart", "objective", "--size", "4x3in", "--font-size", "11"
        )
        np.testing.assert_allclose(self.size_of(pdf), [288, 216], atol=0.01)
        self.assertEqual(min(self.font_sizes(pdf).values()), 11)

    def test_a_pdf_looks_like_the_png_of_its_size_which_states_its_resolution(self) -> None:
        options = ["stretched", "--model", "gmm", "--steps", "0,end", "--size", "4x2in", "--letters", "off"]
        pdf, png = self.render("a.pdf", *options), self.render("a.png", *options).read_bytes()
        self.assertNotIn("(a)", self.output_of("pdftotext", str(pdf), "-"))
        self.assertEqual(struct.unpack_from(">II", png, 16), (1200, 600))
        self.assertEqual(
            struct.unpack_from(">IIB", png, png.index(b"pHYs") + 4), (11811, 11811, 1)
        )  # 300 / 0.0254
        self.output_of("pdftoppm", "-r", "300", "-png", "-singlefile", "a.pdf", "b")
        for source, small in [("b.png", "pdf.ppm"), ("a.png", "png.ppm")]:
            self.output_of("ffmpeg", "-i", source, "-vf", "scale=200:100:flags=area", small)
        from_pdf, from_png = (self.pixels_of(self.folder / name) for name in ("pdf.ppm", "png.ppm"))
        self.assertEqual(from_pdf[0, 0].tolist(), [255, 255, 255])
        self.assertGreater(np.corrcoef(from_pdf.ravel(), from_png.ravel())[0, 1], 0.9)

    def test_large_data_is_an_image_at_print_resolution_and_names_stay_text(self) -> None:
        title = "(a\\) Tj σ² ∑ ‖x‖ ☃ %s"
        pdf = self.render("large.pdf", "blobs:n=20000", "--size", "80x60mm", "--title", title)
        self.assertIn(title, self.output_of("pdftotext", str(pdf), "-"))
        self.assertAlmostEqual(float(self.images_in(pdf)[0][12]), 300, delta=6)

    def test_right_to_left_names_are_ordered_and_joined_as_pango_does_it(self) -> None:
        """librsvg sets the SVG's text with Pango, which shares no code of ours."""
        for title in ["גובה (cm) 12", "الوزن بالغرام!"]:
            options = ["blobs", "--theme", "light", "--size", "4x3in", "--title", title]
            for name in ("rtl.png", "rtl.pdf", "rtl.svg"):
                self.render(name, *options)
            self.output_of("pdftoppm", "-r", "300", "-png", "-singlefile", "rtl.pdf", "pdf")
            self.output_of("rsvg-convert", "-w", "1200", "rtl.svg", "-o", "svg.png")
            inks = {}
            for name in ("rtl", "pdf", "svg"):
                self.output_of("ffmpeg", "-y", "-i", f"{name}.png", "-vf", "crop=1200:90:0:0", "title.ppm")
                ink = self.pixels_of(self.folder / "title.ppm")[:, :, 1] < 128
                ink = ink[:, np.flatnonzero(ink.any(0))[0] : np.flatnonzero(ink.any(0))[-1]]
                inks[name] = np.concatenate([part.mean(1) for part in np.array_split(ink, 24, axis=1)])
            for name in ("rtl", "pdf"):
                with self.subTest(title=title, name=name):
                    self.assertGreater(np.corrcoef(inks[name], inks["svg"])[0, 1], 0.8)
            self.assertIn(title.split()[0], self.output_of("pdftotext", "rtl.pdf", "-"))

    def test_characters_beyond_16_bits_are_drawn(self) -> None:
        faces = [
            self.render("face.png", "blobs", "--size", "320x240", "--title", face).read_bytes()
            for face in "😀😐"
        ]
        self.assertNotEqual(faces[0], faces[1])

    def test_an_svg_has_its_printed_size(self) -> None:
        svg = ElementTree.parse(
            self.render("a.svg", "blobs", "--size", "200x150pt", "--font-size", "6.5")
        ).getroot()
        self.assertEqual((svg.get("width"), svg.get("height")), ("200.00pt", "150.00pt"))
        points_per_unit = 200 / float(svg.attrib["viewBox"].split()[2])
        tick = next(text for text in svg.iterfind(".//{*}text") if text.text == "−10")
        self.assertAlmostEqual(float(tick.attrib["font-size"]) * points_per_unit, 6.5, places=2)

    def test_absurd_requests_are_refused(self) -> None:
        for options, words in [
            ("-o x.png --size 16385x200", "to 16384"),
            ("-o x.pdf --size 1000x10cm", "from 2 cm to 120 cm"),
            ("-o x.pdf --size nanxnancm", "from 2 cm to 120 cm"),
            ("-o x.pdf --font-size 0", "--font-size"),
            ("-o x.pdf --size 4x3cm --font-size 30", "leaves no room"),
            ("-o x.png --size 800x600 --font-size 9", "needs a printed size"),
            ("-o x.html --size 15x10cm", "no printed size"),
        ]:
            with self.subTest(options):
                done = self.call(KSTEP, "render", "blobs", *options.split())
                self.assertEqual(done.returncode, 2)
                self.assertIn(words, done.stderr)
        self.assertEqual(list(self.folder.glob("x.*")), [])

    def test_a_grid_of_an_image_gives_the_images_all_its_room(self) -> None:
        figure = self.render("image.pdf", "sample:coffee", "-k", "3", "--steps", "0..5")
        self.assertNotIn("green", self.output_of("pdftotext", str(figure), "-"))
        images = [line.split() for line in self.output_of("pdfimages", "-list", str(figure)).splitlines()[2:]]
        widths_cm = [2.54 * int(image[3]) / int(image[12]) for image in images if image[2] == "image"]
        self.assertEqual(len(widths_cm), 6)
        self.assertGreater(min(widths_cm), 4)
