"""The HTML report of 500 findings, in a browser."""

import json
import unittest

from tests.harness import SCRATCH, compile_program, mpiexec
from tests.verdict.browser import Browser

MARKUP = "</pre></script><script>window.ran=1</script><img src=x onerror='window.ran=1'> &amp;"
NAME = "a<img src=x onerror=ran=1>'&"
PAGE = SCRATCH / "report.html"
SECTIONS = "[...document.querySelectorAll('section')]"


def write_page():
    """400 errors behind one wrapper in one file, and 100 warnings in another."""
    lines = ["#include <mpi.h>", "static int x; static MPI_Datatype type;"]
    lines += ["void Sum(void) { MPI_Allreduce(&x, &x, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); }"]
    lines[-1] += f"  // {MARKUP}"
    lines += [f"void Caller{i}_(void) {{ Sum(); }}" for i in range(400)]
    lines += ["int main(void) { MPI_Init(0, 0);", *(f"Caller{i}_();" for i in range(400))]
    lines += ['#line 1 "types.c"', *["MPI_Type_dup(MPI_INT, &type);"] * 100, "MPI_Finalize(); }"]
    source = SCRATCH / f"{NAME}.c"
    source.write_text("\n".join(lines))
    job = mpiexec("--check", "--report", PAGE, "-n", 1, compile_program(source), MARKUP)
    assert "400 errors and 100 warnings" in job.stderr, job.stderr


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        write_page()
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.value, self.press = self.browser.value, self.browser.press
        self.browser.open(PAGE.as_uri())

    def tearDown(self):
        self.assertEqual(self.browser.events_of("Runtime.exceptionThrown", "Log.entryAdded"), [])

    def shown(self):
        return self.value(f"{SECTIONS}.filter((node) => node.checkVisibility()).length")

    def click(self, selector):
        self.value(f"document.querySelector({json.dumps(selector)}).click()")

    def test_it_is_one_file_and_markup_stays_text(self):
        requests = self.browser.events_of("Network.requestWillBeSent")
        self.assertEqual([request["request"]["url"] for request in requests], [PAGE.as_uri()])
        self.assertEqual(self.value("[window.ran, document.images.length]"), [None, 0])
        self.assertIn(MARKUP, self.value("document.querySelector('mark').textContent"))
        self.assertIn(NAME, self.value("document.querySelector('.overview').innerText"))

    def test_the_summary_counts_and_filters(self):
        self.assertEqual(self.shown(), 500)
        overview = self.value("document.querySelector('.overview').innerText")
        self.assertRegex(overview, r"buffer-alias\s+400\s+0\n")
        self.assertRegex(overview, r"types.c\s+0\s+100")
        self.click("button[value=buffer-alias]")
        self.assertEqual(self.shown(), 400)
        self.click("button[value=buffer-alias]")
        self.click("#errors")
        self.assertEqual(self.shown(), 100)
        self.assertEqual(self.value("document.getElementById('shown').value"), "100 of 500 shown")

    def test_the_keyboard_searches_folded_stacks_and_opens_them(self):
        self.press("/", *"caller123_ SUM")
        self.assertEqual(self.shown(), 1)
        self.press("Enter")
        text = "document.activeElement.innerText"
        self.assertNotIn("main", self.value(text))
        self.press("s")
        self.assertIn("main", self.value(text))
        self.press("Escape", "j", "j", "k")
        self.assertEqual(self.shown(), 500)
        self.assertIn("Caller124_", self.value(text))

    def test_each_finding_has_a_link_that_works_through_a_filter(self):
        links = self.value(f"{SECTIONS}.map((node) => node.querySelector('a').hash)")
        self.assertEqual(len(set(links)), 500)
        self.click("#errors")
        self.value(
            f"location.hash = '{links[300]}';"
            "new Promise((done) => addEventListener('hashchange', () => done()))"
        )
        top = self.value("document.querySelector(':target').getBoundingClientRect().top")
        self.assertTrue(0 < top < self.value("innerHeight") / 2, top)

    def test_it_follows_the_system_into_the_dark_unless_told(self):
        def is_dark():
            colour = self.value("getComputedStyle(document.body).color")
            return int(colour[len("rgb(") :].split(",")[0]) > 128

        for scheme in ("light", "dark"):
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.browser.call("Emulation.setEmulatedMedia", features=features)
            self.assertEqual(is_dark(), scheme == "dark")
        self.press("t")
        self.assertFalse(is_dark())
