"""The tools for those who debug the processing of fragments."""

import json
import re
import xml.etree.ElementTree as xml

from tests.harness import (
    PREFIX,
    SCRATCH,
    VALGRIND,
    JobCase,
    compile_program,
    line_of,
    mpiexec,
    run,
    running,
)

SOURCE = "tests/fragments/one_put.c"
PUT = compile_program(SOURCE)
HANDLERS = "tests/fragments/faulty_handlers"
TRACE = SCRATCH / "trace.json"
GDB = ["gdb", "-batch", "-nx", "-x", PREFIX / "share/limpid/gdb.py"]


def traced(*filters):
    return run("limpid-trace", *filters, TRACE).stdout.splitlines()


def commands(*lines):
    return [word for line in lines for word in ("-ex", line)]


class Traces(JobCase):
    def test_a_put_is_followed_to_its_callback(self):
        for hosts in ([], ["--launcher", "fork", "--host", "a,b"]):
            self.prints(mpiexec("--trace", TRACE, *hosts, "-n", 2, PUT), "")
            packed = next(line for line in traced("--rank", 0) if "access=put" in line)
            self.assertRegex(
                packed, r"packed .* in MPI_Put  window=2 epoch=1 access=put at=4 bytes=4$"
            )
            number = re.search(r"#\d+ ", packed)[0]
            origin = [line.split()[3] for line in traced("--rank", 0) if number in line]
            self.assertEqual(origin, ["allocated", "packed", "sent", "released"])
            target = [line for line in traced("--rank", 1, "--window", 2) if "put" in line]
            self.assertEqual(
                [line.split()[3] for line in target], ["received", "callback", "released"]
            )

    def test_each_arrow_has_both_ends_inside_slices(self):
        mpiexec("--trace", TRACE, "-n", 2, PUT)
        events = json.loads(TRACE.read_text())["traceEvents"]
        slices = {(e["pid"], e["ts"]) for e in events if e["ph"] == "X"}
        starts, ends = ({e["id"]: e for e in events if e["ph"] == phase} for phase in "sf")
        self.assertGreater(len(ends), 20)
        for name, end in ends.items():
            self.assertLess(starts[name]["ts"], end["ts"])
            self.assertEqual(starts[name]["cat"], end["cat"])
            self.assertLessEqual({(e["pid"], e["ts"]) for e in (starts[name], end)}, slices)

    def test_filters_and_the_diagram(self):
        mpiexec("--trace", TRACE, "-n", 2, PUT)
        self.assertEqual(traced("--window", 1), [])
        self.assertEqual(traced("--window", 2), traced("--kind", "osc"))
        self.assertEqual({line.split()[4] for line in traced("--kind", "pml")}, {"pml.eager"})
        picture = SCRATCH / "trace.svg"
        self.assertEqual(traced("--kind", "osc", "--svg", picture), [])
        arrows = xml.parse(picture).findall("*[@class='arrow']")
        self.assertEqual(len(arrows), len(traced("--kind", "osc", "--stage", "sent")))
        self.assertGreater(len(arrows), 4)

    def test_a_crash_keeps_the_trace_and_a_full_one_keeps_the_end(self):
        job = mpiexec("--trace", TRACE, "--mca", "trace_events", 40, "-n", 2, PUT, "crash")
        self.assertEqual(job.returncode, 134)
        self.assertEqual(len(traced("--rank", 0)), 40)
        self.assertIn("MPI_Win_unlock", traced("--rank", 0)[-1])
        self.assertRegex(
            run("limpid-trace", TRACE).stderr, r"first \d+ events of rank 0 were dropped"
        )

    def test_bad_files_are_named(self):
        self.fails(["--trace", "/nothing/t.json", PUT], 2, "cannot write the trace /nothing/t.json")
        self.fails(["--trace", "/dev/full", "-n", 2, PUT], 1, "No space left")
        for text in ("", "[]", '{"otherData": {"limpid_trace": 2}}'):
            TRACE.write_text(text)
            result = run("limpid-trace", TRACE)
            self.assertEqual(result.returncode, 2)
            self.assertRegex(result.stderr, r"\Alimpid-trace: \S+trace.json: .*\n\Z")

    def test_the_optimized_library_has_none_of_this(self):
        tools = re.compile(
            "Recorder|Chaos|SerialScheduler|limpid::check|Unwinder|TraceEvent|LimpidAnswer"
        )
        for build, has_them in (("debug", True), ("optimized", False)):
            symbols = run("nm", "-C", PREFIX / f"lib/limpid/{build}/libmpi_abi.so.1").stdout
            self.assertEqual(len(set(tools.findall(symbols))), 7 * has_them)


class Logs(JobCase):
    def test_a_crash_or_deadlock_shows_the_last_fragments(self):
        for fault in ("crash", "deadlock"):
            job = mpiexec("--check", "-n", 2, PUT, fault)
            for rank, stage in ((0, "sent"), (1, "received")):
                self.assertRegex(
                    job.stderr,
                    rf"last fragments of rank {rank}:\n(    .*\n)*    {stage} osc.records .*unlock",
                )
        self.prints(mpiexec("--check", "-n", 2, PUT), "")
        self.assertNotIn("fragments", mpiexec("-n", 2, PUT, "crash").stderr)

    def test_each_layer_logs_its_own(self):
        def logged(layer, level):
            job = mpiexec("--mca", f"{layer}_base_verbose", level, "-n", 2, PUT)
            found = re.findall(r"^limpid: rank \d: (\w+) (\w+)\.", job.stderr, re.MULTILINE)
            return tuple(set(column) for column in zip(*found))

        self.assertEqual(logged("pml", 1), ({"sent", "received"}, {"pml"}))
        self.assertEqual(logged("osc", 1), ({"sent", "received"}, {"osc"}))
        stages, layers = logged("btl", 2)
        self.assertEqual((len(stages), layers), (6, {"pml", "osc", "check"}))


class FaultyHandlers(JobCase):
    def test_a_correct_one_is_silent(self):
        self.prints(run(*VALGRIND, HANDLERS), "")

    def test_each_fault_is_reported_with_the_fragments_history(self):
        received = r"fragment #2 \(test.question, 8 bytes\) from rank 0, "
        received += "received in MPI_Example and released"
        own = "fragment that was allocated in MPI_Example,"
        for fault, words in {
            "overrun": f"Invalid read.*8 bytes inside a {received}",
            "keep": f"Invalid read.*0 bytes inside a {received}",
            "twice": f"Invalid free.*inside a {own}",
            "leak": f"a {own} of size 8 was never released",
            "unset": r"Uninit.*4 bytes inside a fragment #1 \(test.question, 8 bytes\) "
            "for rank 0, allocated in MPI_Ex",
        }.items():
            with self.subTest(fault):
                job = run(*VALGRIND, "--num-callers=30", HANDLERS, fault)
                self.assertEqual(job.returncode, 9)
                self.assertRegex(job.stderr, f"(?s){words}")
                if fault != "leak":
                    self.assertIn(line_of(f"{HANDLERS}.cc", f"[{fault}]"), job.stderr)


class Debugger(JobCase):
    def stop(self, job, pattern):
        return next(found for line in job.stderr if (found := re.search(pattern, line)))

    def test_a_rank_waits_at_its_first_finding(self):
        with running("--timeout", 60, "--stop-at-finding", "-n", 2, PUT, "change", lines=0) as job:
            command = self.stop(job, r"rank 0 on host \S+ waits for: gdb -x (\S+) -p (\d+)")
            self.assertEqual(command[1], str(GDB[-1]))
            lists = ["limpid queues", "limpid epochs", "limpid fragments"]
            script = commands(
                "frame function main", "print request", "print pair", "print window", *lists
            )
            shown = run(*GDB, "-p", command[2], *script).stdout
            for text in [
                line_of(SOURCE, "[flush]"),
                "<waiting for a message from rank 1, tag 5 on MPI_COMM_WORLD, from MPI_Irecv at "
                + line_of(SOURCE, "[request]"),
                "<a derived datatype, size 8, extent 16, not committed, from MPI_Type_vector",
                "<the window, 8 bytes here, engine frag, "
                "epoch 1 of MPI_Win_lock, exclusive on rank 1",
                "\nposted receive from rank 1, tag 5, 0 bytes\n",
                "\nthe window, 0 bytes here, engine frag, no access epoch",
                "\nreceived osc.reply",
            ]:
                self.assertIn(text, shown)

    def test_under_valgrind_it_waits_for_vgdb(self):
        with running(
            "--timeout", 90, "--memcheck", "--stop-at-finding", "-n", 2, PUT, "change", lines=0
        ) as job:
            pid = self.stop(job, r"==(\d+)== \(action on error\) vgdb me")[1]
            script = commands(f"target remote | vgdb --pid={pid}", "backtrace", "limpid epochs")
            shown = run(*GDB, PUT, *script).stdout
            self.assertIn(line_of(SOURCE, "[flush]"), shown)
            self.assertIn("epoch 1 of MPI_Win_lock", shown)

    def test_a_correct_job_does_not_stop(self):
        self.prints(mpiexec("--stop-at-finding", "-n", 2, PUT), "")

    def test_a_fragment_is_printed(self):
        script = commands(f"break {line_of(f'{HANDLERS}.cc', '[copied]')}", "run", "print *&copy")
        self.assertRegex(
            run(*GDB, HANDLERS, *script).stdout, r"fragment of 8 bytes at 0x\w+: 07 00"
        )
