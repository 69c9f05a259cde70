"""The report in headless Chromium."""

import json
import shlex
import shutil
import time
import unittest
from xml.etree import ElementTree

from program import MODERN_MACHINE, ROOT, has_workload, skip_all
from reports import HOSTILE, ReportTest

try:
    from browser import open_browser, requests_of
    from selenium.webdriver import ActionChains
except ImportError:
    skip_all("needs Python's selenium")

FIXTURES = ROOT / "tests/fixtures"


class Page(ReportTest):
    def open(self, inputs):
        self.text(f"report {inputs}")
        self.browser = open_browser(self.folder)
        self.addCleanup(self.browser.quit)
        self.browser.get("about:blank")
        requests_of(self.browser)
        self.browser.get((self.folder / "report.html").as_uri())

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertEqual(requests_of(self.browser), [(self.folder / "report.html").as_uri()])

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def press(self, text):
        next(button for button in self.all(".timeline button") if button.text == text).click()

    def point_at(self, share, lane=0):
        """A share of the timeline's width, in a lane of three."""
        lanes, = self.browser.execute_script(
            "const lanes = document.querySelector('.timeline g'); lanes.scrollIntoView({block: 'center'});"
            "return [lanes.querySelector('path[stroke]').getBoundingClientRect()]")
        actions = ActionChains(self.browser, duration=0)
        x, y = lanes["x"] + share * lanes["width"], lanes["y"] - 105 + 40 * lane
        actions.w3c_actions.pointer_action.move_to_location(x, y)
        return actions

    def tip_at(self, share, lane=0):
        self.point_at(share, lane).perform()
        return self.all("#tip")[0].text

    def axis(self):
        return [text.text for text in self.all(".timeline g text")]

    def test_every_kind_of_chart_is_drawn(self):
        jobs = {"heat": "--size 40x30 --output u.npy --trace trace", "rlnc": "--friedman 100 --epochs 5 --learners 3",
                "farm": "--calibrations 3", "balance": "--pattern heat --size 64x64 --chunks 8"}
        runs = {name: f"run {name} {options}" for name, options in jobs.items() if has_workload(name)}
        runs["advice"] = f"advise heat --machine {MODERN_MACHINE} --cores 8 --work-seconds 1"
        for name, line in runs.items():
            (self.folder / f"{name}.json").write_text(self.text(f"{line} --json"))
        stored = [FIXTURES / name for name in ("machine-1.json", "study-1", "fit-1.json", "trace-1")]
        self.open(shlex.join(map(str, [*stored, *self.folder.glob("*.json")])))
        figures = self.all("figure[data-chart]")
        self.assertEqual({figure.get_attribute("class") for figure in figures}, {"plot", "bars", "raster", "timeline"})
        self.assertEqual(len(self.all("figure > svg")), len(figures))
        for svg in self.all("svg"):
            self.assertNotRegex(svg.get_attribute("outerHTML"), "NaN|Infinity|undefined")

    def test_the_switch_takes_stolen_time_out(self):
        self.invent_trace()
        self.open("trace")
        self.assertRegex(self.tip_at(0.4), "step\n3 s of wall time\n1 s of processor time")
        self.assertIn("waiting for a peer", self.tip_at(0.4, lane=1))
        self.press("processor time")
        self.assertEqual(self.axis()[-1], "processor time (s)")
        self.assertIn("last", self.tip_at(0.4))
        self.assertIn("last", self.tip_at(0.4, lane=1))

    def test_dragging_and_buttons_zoom(self):
        self.invent_trace()
        self.open("trace")
        whole = self.axis()
        self.point_at(2.95 / 4).click_and_hold().perform()
        self.point_at(3.25 / 4).release().perform()
        self.assertEqual([tick for tick in self.axis() if len(tick) < 4], ["3", "3.1", "3.2"])
        self.assertRegex(self.tip_at(0.33), "shared\nsend, with rank 1")
        self.point_at(0.5).double_click().perform()
        self.assertEqual(self.axis(), whole)
        self.press("zoom in")
        self.press("later")
        self.assertEqual((self.axis()[0], self.axis()[-2]), ("2", "4"))

    def test_a_point_shows_its_values(self):
        (self.folder / "t.csv").write_text("cores,time\n1,12.5\n")
        self.text("scale --strong --timings t.csv -o s")
        self.open("s")
        dot = self.all("figure.plot svg")[0].find_elements("css selector", "path[fill='#332288']")[-1]
        ActionChains(self.browser, duration=0).move_to_element(dot).perform()
        self.assertRegex(self.all("#tip")[0].text, "cores: 1\ntime: 12.5 s\n1x1x1")

    def test_users_text_stays_text_in_the_page_and_in_a_saved_chart(self):
        self.invent_trace(kernel=HOSTILE)
        for path in (self.folder / "trace").iterdir():
            path.write_bytes(path.read_bytes().replace(b"host n1\n", b"host <\x01\n"))
        machine = {**json.loads(MODERN_MACHINE.read_text()), "name": HOSTILE}
        (self.folder / "<b>.json").write_text(json.dumps(machine))
        self.open(f"trace '<b>.json' --title {shlex.quote(HOSTILE)}")
        self.assertEqual((self.browser.title, self.all("img, b"), len(self.all("script"))), (HOSTILE, [], 2))
        self.assertIn(f"Links of {HOSTILE}", [heading.text for heading in self.all("h2")])
        self.assertIn(HOSTILE, self.tip_at(0.4))
        self.press("save SVG")
        deadline = time.monotonic() + 30
        while not (saved := list(self.folder.glob("*.svg"))) or saved[0].stat().st_size == 0:
            self.assertLess(time.monotonic(), deadline, "nothing was saved")
            time.sleep(0.05)
        self.assertLessEqual({"wall time (s)", "rank 2 on < "}, set(ElementTree.parse(saved[0]).getroot().itertext()))


if __name__ == "__main__":
    if not shutil.which("chromedriver"):
        skip_all("needs Chromium and its driver")
    unittest.main()
