"""--explore and --order."""

import re
import shlex

from tests.harness import line_of, mpiexec, run
from tests.reports import checked, lines_of
from tests.rules.marks import MarkedCase, build, source_of

PROGRAM = build("orders.c")


def explore(ranks, *arguments, runs=100):
    return checked("--check", "--explore", runs, "-n", ranks, PROGRAM, *arguments)


class Orders(MarkedCase):
    def test_each_legal_order_is_run_once(self):
        for scenario, ranks, orders in [
            ("receive", 4, "6 orders"),
            ("post", 4, "6 orders"),
            ("probe", 4, "6 orders"),
            ("poll", 3, "2 orders"),
            ("waitany", 4, "6 orders"),
            ("lock", 4, "6 orders"),
            ("two_collectors", 4, "4 orders"),
            ("chain", 4, "1 order"),
        ]:
            with self.subTest(scenario):
                job = explore(ranks, scenario)
                self.assert_clean(job)
                self.assertEqual(job.stderr, f"limpid: explored {orders}; those are all\n")
                self.assertEqual(job.stdout, "done\n")

    def test_a_failure_of_one_order_is_found_and_replayed(self):
        for scenario, outcome, kinds in [
            ("receive", "abort", {"abort"}),
            ("probe", "hang", {"deadlock"}),
            ("waitany", "status", set()),
            ("lock", "abort", {"abort"}),
        ]:
            with self.subTest(scenario):
                job = explore(4, scenario, outcome)
                self.assertNotEqual(job.returncode, 0)
                found = {finding["kind"]: finding for finding in job.findings}
                self.assertEqual(set(found), kinds | {"order-dependent"}, job.stderr)
                place = line_of(source_of("orders.c"), f"[{scenario}]")
                self.assertIn(place, lines_of(found["order-dependent"]))
                command = re.search("To see it again: (.*)", job.stderr)[1]
                for _ in range(3):
                    self.assertEqual(run(*shlex.split(command)).returncode, job.returncode)

    def test_too_few_runs_are_said_to_be(self):
        job = explore(4, "receive", runs=3)
        self.assertIn("explored 3 orders; there are more", job.stderr)
        self.assertIn("after the first 3", job.report["not_checked"][0]["what"])

    def test_bad_orders_are_refused(self):
        self.fails(["--check", "--order", "0:a", PROGRAM], 2, "'0:a' is no order")
        self.fails(["--explore", 2, PROGRAM], 2, "need --memcheck, or --check")
        job = mpiexec("--check", "--order", "0:3", "-n", 4, PROGRAM, "chain")
        self.assertEqual(job.returncode, 1)
        self.assertIn("cannot run in the order", job.stderr)
