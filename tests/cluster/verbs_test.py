"""Jobs on real verbs: Soft-RoCE, in one emulated guest for all of them."""


import shlex
import subprocess
from types import SimpleNamespace

from tests.harness import PREFIX, SCRATCH, VALGRIND, JobCase, compile_program, complaints

SCENARIO = compile_program("tests/tools/programs/scenario.c")
COUNTER = compile_program("examples/task_counter.c")
SUITE = ["tests/ranks/suite", "--gtest_filter=*Rma*:Windows*:*PointToPoint*:Completion*"]
VERBS = ["mpiexec", "--mca", "btl", "self,verbs"]
EITHER = ["mpiexec", "--mca", "btl", "self,tcp,verbs", "-n", 2, SCENARIO, "counters"]
UNPRIVILEGED = ["setpriv", "--bounding-set", "-ipc_lock", "prlimit"]

# libibverbs never unloads its drivers, so Valgrind is not asked for reachable blocks.
COMMANDS = {
    "optimized": [*VERBS, "-n", 3, *SUITE],
    "debug": [*VERBS, "--check", "-n", 2, *SUITE],
    "engine": [*VERBS, "-n", 2, SCENARIO, "engine"],
    "counters": EITHER,
    "valgrind": [*VERBS, "-n", 2, *VALGRIND[:4], COUNTER],
    "little_memory": [*UNPRIVILEGED, "--memlock=65536", *EITHER],
    "some_memory": [*UNPRIVILEGED, "--memlock=500000", *EITHER],
    "cut": ["ip", "link", "set", "rx0", "down"],
    "dead_port": EITHER,
    "dead_port_alone": [*VERBS, "-n", 2, SCENARIO],
}


def run_in_guest():
    out = SCRATCH / "guest"
    out.mkdir()
    lines = [f"export PATH={PREFIX}/bin:$PATH"]
    for name, command in COMMANDS.items():
        words = shlex.join(map(str, command))
        stem = f"/run/out/{name}"
        lines.append(f"timeout 600 {words} >{stem}.1 2>{stem}.2; echo $? >{stem}.0")
    (out / "all.sh").write_text("\n".join(lines))
    subprocess.run(
        ["tests/cluster/testbeds/roce_guest.sh", out, "bash", "/run/out/all.sh"], check=True
    )

    def result(name):
        status, stdout, stderr = ((out / f"{name}.{part}").read_text() for part in range(3))
        return SimpleNamespace(returncode=int(status), stdout=stdout, stderr=stderr)

    return {name: result(name) for name in COMMANDS}


JOBS = run_in_guest()


class Verbs(JobCase):
    def test_rma_and_point_to_point_pass_on_both_builds(self):
        for job in (JOBS["optimized"], JOBS["debug"]):
            self.assertEqual((job.returncode, complaints(job)), (0, ""), job.stderr)
            self.assertGreaterEqual(int(job.stdout.split("passed: ")[1]), 60)

    def test_the_adapter_does_the_work(self):
        self.prints(JOBS["engine"], "rdma\n")
        self.prints(JOBS["counters"], "verbs 1, rdma 4\n")

    def test_the_task_counter_is_clean_under_valgrind(self):
        self.prints(JOBS["valgrind"], "")

    def test_a_large_message_that_cannot_be_pinned_is_streamed(self):
        self.prints(JOBS["some_memory"], "verbs 1, rdma 0\n")

    def test_a_fall_back_names_its_cause(self):
        for name, cause in [
            ("little_memory", "locked memory is 64 KiB, so raise it with ulimit -l"),
            ("dead_port", "the port rxe0:1 is not active"),
        ]:
            job = JOBS[name]
            self.assertEqual((job.returncode, job.stdout), (0, "verbs 0, rdma 0\n"), job.stderr)
            self.assertEqual(job.stderr.count("falls back from verbs to TCP"), 1)
            self.assertIn(cause, job.stderr)

    def test_without_tcp_a_dead_port_is_an_error(self):
        self.assertEqual(JOBS["dead_port_alone"].returncode, 1)
        self.assertIn("the port rxe0:1 is not active", JOBS["dead_port_alone"].stderr)
