"""The report in headless Chromium."""

import json
import re
import shlex
import shutil
import time
import unittest
from xml.etree import ElementTree

from program import MODERN_MACHINE, ROOT, has_workload, skip_all
from reports import HOSTILE, ReportTest

try:
    from browser import open_browser, requests_of
    from selenium.webdriver import ActionChains, Keys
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

    def saved(self, extension):
        deadline = time.monotonic() + 30
        while not (files := [path for path in self.folder.glob(f"*-*.{extension}") if path.stat().st_size > 0]):
            self.assertLess(time.monotonic(), deadline, "nothing was saved")
            time.sleep(0.05)
        return files[0]

    def emulate(self, what, **how):
        self.browser.execute_cdp_cmd(f"Emulation.{what}", how)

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
        self.assertLessEqual({"wall time (s)", "rank 2 on < "},
                             set(ElementTree.parse(self.saved("svg")).getroot().itertext()))

    def test_the_switch_keeps_the_same_events_in_view(self):
        self.invent_trace()
        self.open("trace")
        whole = self.axis()
        self.point_at(2.98 / 4).click_and_hold().perform()
        self.point_at(3.22 / 4).release().perform()
        zoomed = self.axis()
        self.press("processor time")
        self.assertTrue(all(0.95 <= float(tick) <= 1.35 for tick in self.axis()[:-1]), self.axis())
        self.assertIn("send, with rank 1", self.tip_at(0.25))
        self.press("wall time")
        self.assertEqual((self.axis(), self.all("#tip")[0].is_displayed()), (zoomed, False))
        self.press("see all")
        self.assertEqual(self.axis(), whole)

    def test_stolen_time_has_its_own_colour_on_the_wall_clock(self):
        self.invent_trace()
        self.open("trace")
        self.assertIn("about 65 % of the wall time was stolen", self.tip_at(0.4))
        stolen, = self.all(".timeline g path[fill='#000000']")
        self.assertAlmostEqual(stolen.rect["width"] / self.all(".timeline g path[stroke]")[0].rect["width"], 0.75,
                               delta=0.01)
        self.press("processor time")
        self.assertEqual(self.all(".timeline g path[fill='#000000']"), [])

    def test_in_a_narrow_window_text_keeps_its_size_and_tables_can_be_read(self):
        self.invent_trace()
        self.open(f"trace {FIXTURES}/study-1 {MODERN_MACHINE}")
        for width in 900, 640, 390, 1240:
            self.emulate("setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
            self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
            scales, page, tables = self.browser.execute_script(
                "const all = (selector) => Array.from(document.querySelectorAll(selector));"
                "return [all('figure > svg').map((svg) => svg.getScreenCTM().a), document.documentElement.scrollWidth,"
                "        all('.scroll').map((box) => [box.scrollWidth > box.clientWidth, box.tabIndex])]")
            self.assertGreater(min(scales), 0.99, width)
            self.assertLessEqual(page, width)
            self.assertTrue(all(index == 0 and width < 900 for scrolls, index in tables if scrolls), (width, tables))

    def test_keys_and_touch_read_values_and_a_tip_is_neither_left_nor_printed(self):
        self.invent_trace()
        self.open(f"trace {FIXTURES}/study-1")
        tip, = self.all("#tip")
        for svg in self.all("figure > svg"):
            svg.send_keys(Keys.ARROW_RIGHT)
            first = tip.text
            svg.send_keys(Keys.ARROW_DOWN, Keys.END)
            self.assertTrue(first and tip.text and tip.text != first, svg.get_attribute("aria-label"))
        self.emulate("setEmulatedMedia", media="print")
        self.assertFalse(tip.is_displayed())
        self.emulate("setEmulatedMedia", media="")
        svg.send_keys(Keys.ESCAPE)
        self.assertFalse(tip.is_displayed())

        self.tip_at(0.4)
        self.browser.execute_async_script("addEventListener('scroll', arguments[0]); scrollBy(0, -400)")
        self.assertNotIn("step", tip.text)
        lanes = self.browser.execute_script("const lanes = document.querySelector('.timeline g');"
                                            "lanes.scrollIntoView({block: 'center'});"
                                            "return lanes.getBoundingClientRect()")
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        for kind, points in ("touchStart", [{"x": lanes["x"] + 200, "y": lanes["y"] + 15}]), ("touchEnd", []):
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.assertIn("step", tip.text)

    def test_a_link_has_its_costs_at_common_sizes_and_at_a_breakpoint_those_after_it(self):
        machine = json.loads(MODERN_MACHINE.read_text())
        machine["links"] = {"shared": {"segments": [{"from_bytes": 0, "beta": 41e-6, "tau": 1e-15},
                                                    {"from_bytes": 8192, "beta": 60.5e-6, "tau": 1e-15}]}}
        (self.folder / "m.json").write_text(json.dumps(machine))
        self.open("m.json")
        svg, tips = self.all("figure > svg")[0], []
        for _ in range(26):
            svg.send_keys(Keys.ARROW_RIGHT)
            tips.append(self.all("#tip")[0].text)
        self.assertEqual([tip.splitlines()[2] for tip in tips if "size: 8 KiB" in tip], ["one-way time: 60.5 \u00b5s"])
        self.assertIn("'shared' is an MPI message", self.all(".terms")[0].text)
        self.all("figure.table button")[0].click()
        self.assertEqual(self.saved("csv").read_text("utf-8-sig").splitlines(),
                         ["link,8 B,1 KiB,8 KiB,64 KiB,1 MiB,16 MiB", "shared,41 us,41 us" + 4 * ",60.5 us"])

    def test_advice_names_its_cluster_and_a_saved_chart_keeps_its_title_and_caveats(self):
        advice = self.text(f"advise heat --machine {MODERN_MACHINE} --cores 8 --work-seconds 1 --json")
        (self.folder / "a.json").write_text(advice)
        self.open("a.json")
        name = json.loads(MODERN_MACHINE.read_text())["name"]
        self.assertIn(f"8 cores of {name}", self.all(".findings")[0].text)
        self.assertRegex(self.all(".terms")[0].text, r"The layout (\d)x\dx\d is \1 node")
        self.all("figure button")[0].click()
        words = " ".join(ElementTree.parse(self.saved("svg")).getroot().itertext())
        for text in name, "Layouts, ranked", self.all("figcaption")[0].text, self.all(".cautions li")[0].text:
            self.assertIn(text, words)

    def test_ticks_stand_at_the_measured_cores_and_a_saved_table_has_no_formula(self):
        (self.folder / "t.csv").write_text("cores,time\n56,100\n112,52\n336,20\n")
        self.text("scale --strong --timings t.csv --extrapolate 0 -o s")
        self.open("s")
        texts = [text.text for text in self.all("figure.plot svg")[0].find_elements("css selector", "text")]
        self.assertEqual(texts[-4:], ["56", "112", "336", "cores"])
        self.assertEqual(self.browser.execute_script("return ['=1+1', '-3.5 %', '@a,b'].map(csvCell)"),
                         ["'=1+1", "-3.5 %", '"\'@a,b"'])

    def test_it_follows_dark_mode(self):
        self.open(FIXTURES / "study-1")
        for scheme, lighter in ("light", False), ("dark", True):
            self.emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
            for ink, paper in (("h1", "color"), ("body", "background-color")), (("svg text", "fill"),
                                                                                ("svg rect", "fill")):
                ink, paper = (int(re.search(r"\d+", self.all(selector)[0].value_of_css_property(name))[0])
                              for selector, name in (ink, paper))
                self.assertGreater(ink - paper if lighter else paper - ink, 150, scheme)


if __name__ == "__main__":
    if not shutil.which("chromedriver"):
        skip_all("needs Chromium and its driver")
    unittest.main()
