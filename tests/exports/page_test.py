"""Exported web pages and a notebook's runs, in headless Chromium."""

from __future__ import annotations

import base64
import json
import math
import re
import shutil
import unittest
import zlib
from pathlib import Path
from typing import Any

import kstep
import numpy as np
from export_case import KSTEP, ExportCase

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError as error:
    raise unittest.SkipTest("these tests need Selenium, Chromium and its driver") from error

ActionChains: Any = webdriver.ActionChains  # older versions of Selenium have no annotations

MARKUP = "</script><img src=x onerror=alert(1)>&amp;{0}"
# From the first two rows, the centroids move to (1, 0) and (10, 5), and stay there.
TABLE = f"x,y,{MARKUP}\n0,0,{MARKUP}\n10,8,b\n2,0,c\n10,2,d\n"
LESSON = f"""# {MARKUP}
---
One {MARKUP}
> open table.csv -k 2 --init first
---
Two
> speed 30
> play 2
---
Three
> open blobs:n=6000
> step
"""


class Pages(ExportCase):
    browser: Any
    run_page: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        (cls.folder / "table.csv").write_text(TABLE)
        (cls.folder / "names").write_text(f"name 1 '{MARKUP}'\nspeed 10\n")
        cls.run_page = cls.render("run.html", "table.csv", "-k", "2", "--init", "first", "--script", "names")
        options: Any = webdriver.ChromeOptions()
        # Chromium's sandbox does not start as root. It is to look up no host, whatever it may try by itself.
        for flag in (
            "--headless=new",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--disable-gpu",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
        driver = shutil.which("chromedriver")
        assert driver, "chromedriver is not on PATH"
        cls.browser = webdriver.Chrome(service=Service(driver), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def open(self, page: Path, width: int = 1200, height: int = 800, is_player: bool = True) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < height}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.browser.get_log("performance")
        self.browser.get(page.as_uri())
        if is_player:
            self.wait_for("position", " of ")

    def tearDown(self) -> None:
        """No page may report an error, or ask for anything but itself."""
        self.assertEqual(
            [entry for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"], []
        )
        for entry in self.browser.get_log("performance"):
            event = json.loads(entry["message"])["message"]
            if event["method"] == "Network.requestWillBeSent":
                self.assertRegex(event["params"]["request"]["url"], r"^data:|^file:.*\.html$")

    def element(self, name: str) -> Any:
        return self.browser.find_element("id", name)

    def text(self, name: str) -> str:
        return str(self.element(name).get_attribute("textContent"))

    def wait_for(self, name: str, words: str) -> None:
        WebDriverWait(self.browser, 60, 0.02).until(lambda _: words in self.text(name))

    def press(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()

    def cells(self, name: str) -> list[list[str]]:
        script = (
            "return [...arguments[0].rows].slice(1).map(row => [...row.cells].map(cell => cell.textContent))"
        )
        return list(self.browser.execute_script(script, self.element(name)))

    def touch(self, *places: tuple[float, float]) -> None:
        for at, (x, y) in enumerate(places):
            event = {"type": "touchMove" if at else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)
        self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def lowest_right_point(self) -> tuple[float, float]:
        """Where the picture has row 3, at (10, 2). The points are its only circles that are not opaque."""
        boxes = [
            each.rect for each in self.browser.find_elements("css selector", "#frame circle[fill-opacity]")
        ]
        box = max(boxes, key=lambda each: each["x"] + each["y"])
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def test_keys_the_slider_and_playing_move_through_a_run(self) -> None:
        self.open(self.run_page)
        for key, step, caption in [
            (Keys.ARROW_RIGHT, 1, "4 points were assigned"),
            (Keys.PAGE_DOWN, 2, "centroids moved by up to 3"),
            (Keys.END, 3, "no point changed cluster"),
            (Keys.ARROW_LEFT, 2, "Update"),
            (Keys.PAGE_UP, 1, "Assign"),
            (Keys.HOME, 0, "4 points and 2 centroids"),
        ]:
            self.press(key)
            self.assertEqual(self.text("position"), f"Half-step {step} of 3")
            self.assertIn(caption, self.text("frame"))
        self.press(Keys.SPACE)
        self.wait_for("position", "3 of 3")
        self.assertEqual(self.element("play").get_attribute("aria-label"), "Play")
        self.assertIn("Inertia", self.text("frame"))
        slider = self.element("slider")
        ActionChains(self.browser, duration=0).move_to_element_with_offset(
            slider, -slider.rect["width"] // 6, 0
        ).click().perform()
        self.assertEqual(self.text("position"), "Half-step 1 of 3")

    def test_a_click_gives_a_points_numbers_at_each_step_and_names_stay_text(self) -> None:
        self.open(self.run_page)
        self.press(Keys.ARROW_RIGHT)
        x, y = self.lowest_right_point()
        for kind in ("mousePressed", "mouseReleased"):
            self.browser.execute_cdp_cmd(
                "Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left"}
            )
        self.assertEqual(self.text("point-row"), "Row 3")
        self.assertEqual(self.cells("point-values"), [["x", "10"], ["y", "2"], [MARKUP, "d"]])
        self.assertEqual(
            [(name, float(distance)) for name, distance in self.cells("point-scores")],
            [(f"1 {MARKUP}", 6), ("0", round(math.hypot(10, 2), 2))],
        )
        self.press(Keys.END)
        self.assertEqual(self.cells("point-scores")[1][1], f"{math.hypot(9, 2):.3f}")
        self.assertEqual(self.browser.find_elements("tag name", "img"), [])

    def test_enter_in_the_row_field_hands_the_arrow_keys_back(self) -> None:
        self.open(self.run_page)
        self.element("row").send_keys("3", Keys.ENTER)
        self.press(Keys.ARROW_RIGHT)
        self.assertEqual(self.element("slider").get_attribute("value"), "1")

    def test_both_compared_runs_hide_the_cluster_of_one_number(self) -> None:
        (self.folder / "hide.txt").write_text("goto end\nset --init rows:3,0\ngoto end\ncompare 1\nhide 1\n")
        page = self.render(
            "hide.html", "table.csv", "--init", "rows:0,3", "--steps", "end", "--script", "hide.txt"
        )
        packed = max(re.findall(r"[A-Za-z0-9+/=]+", page.read_text()), key=len)
        recording = json.loads(zlib.decompress(base64.b64decode(packed)))
        listed = [recording["shared"][pane["clusters"]] for pane in recording["frames"][0]["panes"]]
        self.assertEqual(
            [{id: each["name"] for id, each in pane.items()} for pane in listed], [{"0": "0"}, {"1": "0"}]
        )

    def test_a_phone_swipes_and_taps(self) -> None:
        self.open(self.run_page, 390, 760)
        self.touch((300, 200), (200, 205), (100, 210))
        self.wait_for("position", "1 of 3")
        self.assertTrue(self.element("headline").is_displayed())
        self.assertLessEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), 390)
        self.touch(self.lowest_right_point())
        self.wait_for("point-row", "Row 3")
        for _ in range(2):  # the first closes the numbers
            self.touch((200, 130))
        self.wait_for("position", "2 of 3")

    def test_responsibilities_are_those_of_the_fitted_mixture(self) -> None:
        options = ["sample:faithful", "-k", "2", "--model", "gmm"]
        fit = json.loads(self.output_of(KSTEP, "fit", *options, "--json"))
        self.open(self.render("mixture.html", *options, "--steps", "end"))
        self.element("row").send_keys("243")
        point = np.array([float(value) for _, value in self.cells("point-values")])
        self.assertEqual(point.tolist(), [2.9, 63])
        weighted = [
            weight
            * np.exp(-(point - mean) @ np.linalg.solve(covariance, point - mean) / 2)
            / np.sqrt(np.linalg.det(covariance))
            for weight, mean, covariance in zip(fit["weights"], fit["means"], fit["covariances"])
        ]
        self.assertEqual(
            dict(self.cells("point-scores")),
            {str(c): f"{each / sum(weighted):.1%}" for c, each in enumerate(weighted)},
        )

    def test_a_lesson_has_its_pages_with_what_they_play_and_large_data_as_an_image(self) -> None:
        (self.folder / "a.lesson").write_text(LESSON)
        self.open(self.render("lesson.html", "a.lesson"))
        self.assertEqual(self.browser.title, MARKUP)
        self.assertIn(f"One {MARKUP}", self.text("page-text"))
        self.assertIn("</script>", self.text("frame"))
        self.press(Keys.PAGE_DOWN)
        self.wait_for("headline", "Update")
        self.press(Keys.ARROW_LEFT)
        self.assertEqual(self.text("position"), "Page 2 of 3")
        self.assertIn("4 points were assigned", self.text("headline"))
        self.press(Keys.END)
        self.assertIn("6,000 points were assigned", self.text("frame"))
        self.assertEqual(
            len(self.browser.find_elements("css selector", "#frame image[href^='data:image/webp']")), 1
        )
        self.assertLess(len(self.browser.find_elements("css selector", "#frame circle")), 100)
        self.press(Keys.PAGE_UP, Keys.PAGE_UP)
        self.assertEqual(self.text("position"), "Page 1 of 3")

    def test_the_longest_lesson_has_all_its_pages_in_under_two_megabytes(self) -> None:
        source = (Path(__file__).parents[2] / "assets/lessons/lecture.lesson").read_text("utf-8")
        page = self.render("lecture.html", "lesson:lecture")
        self.assertLess(page.stat().st_size, 2_000_000)
        self.open(page)
        self.assertEqual(
            len(self.element("pages").find_elements("tag name", "option")), source.count("\n---\n")
        )

    def test_two_runs_in_a_notebook_keep_to_themselves_and_outlast_changes_to_their_data(self) -> None:
        points = np.array([[0.0, 0], [10, 8], [2, 0], [10, 2]])
        runs = [kstep.fit(points, k, init="first") for k in (2, 1)]
        points[:] = 0
        notebook = self.folder / "notebook.html"
        notebook.write_text(
            "<meta charset=utf-8><body onkeydown='document.title++'>"
            + "".join(run._repr_html_() for run in runs),
            "utf-8",
        )
        self.open(notebook, is_player=False)
        for number, key, caption in [(0, Keys.HOME, "2 centroids"), (1, Keys.ESCAPE, "no point changed")]:
            self.browser.switch_to.frame(number)
            self.wait_for("position", "3 of 3")
            self.element("position").click()
            self.press(key)
            self.wait_for("headline", caption)
            self.browser.switch_to.default_content()
        self.assertEqual(self.browser.title, "")

    def test_an_image_that_was_written_out_still_shows_itself(self) -> None:
        photograph = self.render("photograph.png", "table.csv", "-k", "2", "--size", "160x120")
        run = kstep.fit(photograph, 2, image_out=self.folder / "two-colours.png")
        self.assertIn("<iframe", run._repr_html_())

    def test_steps_are_put_in_order_and_a_pause_plays_nothing(self) -> None:
        (self.folder / "pause.lesson").write_text(
            "# Pause\n---\nOne\n> open blobs:n=20\n> seek 2\n---\n> pause\n"
        )
        for name, arguments, pictures in [
            ("order.html", ["table.csv", "-k", "2", "--init", "first", "--steps", "3,0..1,1"], 3),
            ("pause.html", ["pause.lesson"], 2),
        ]:
            self.open(self.render(name, *arguments))
            self.assertEqual(self.element("slider").get_attribute("max"), str(pictures - 1))
