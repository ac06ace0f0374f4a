"""Each way in which a job fails ends it with one message and a status."""

import os
import re
import shutil
import signal
import socket
import struct
from pathlib import Path

from tests.harness import PREFIX, SCRATCH, JobCase, compile_program, line_of, mpiexec, run, running

SOURCE = "tests/tools/programs/scenario.c"
SCENARIO = compile_program(SOURCE)
TWO_HOSTS = ["--launcher", "fork", "--host", "a:2,b"]


def remote_shell(script):
    path = SCRATCH / "rsh"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return ["--mca", "plm_rsh_agent", path, "--host", "far"]


class Failures(JobCase):
    def once(self, arguments, status, *phrases, **options):
        job = self.fails(arguments, status, *phrases, **options)
        self.assertEqual(len(re.findall(r"^\S", job.stderr, re.MULTILINE)), 1, job.stderr)

    def test_exits(self):
        self.once([*TWO_HOSTS, SCENARIO, "exit"], 7, "rank 2 on host b exited with status 7")
        self.once(
            [*TWO_HOSTS, SCENARIO, "skip-finalize"],
            1,
            "rank 2 on host b exited without calling MPI_Finalize",
        )
        self.once(
            [*TWO_HOSTS, SCENARIO, ":", "true"],
            1,
            "rank 1 on host a exited without calling MPI_Init",
        )
        self.once(["sh", "-c", f"{SCENARIO}; {SCENARIO}"], 1, "a second MPI program")

    def test_a_crash_has_its_signal_and_stack_in_both_builds(self):
        for build in ([], ["--check"]):
            for fault, status, name, mark in [
                ("crash", 139, "SIGSEGV", "[crash]"),
                ("illegal", 132, "SIGILL", "[illegal]"),
                ("overflow", 139, "SIGSEGV", "[recurse]"),
            ]:
                with self.subTest(build=build, fault=fault):
                    # A checked job has a finding too, which has the stack.
                    (self.fails if build else self.once)(
                        [*build, *TWO_HOSTS, SCENARIO, fault],
                        status,
                        f"rank 2 on host b was killed by {name}",
                        line_of(SOURCE, mark),
                    )

    def test_a_crash_is_not_hidden_by_a_script_or_lost_without_a_launcher(self):
        self.fails(["sh", "-c", f"{SCENARIO} crash; true"], 139, line_of(SOURCE, "[crash]"))
        alone = run(SCENARIO, "crash")
        self.assertEqual(alone.returncode, -signal.SIGSEGV)
        self.assertIn(f"at Misbehave ({line_of(SOURCE, '[crash]')})", alone.stderr)

    def test_a_missing_program_or_library(self):
        self.once(
            [*TWO_HOSTS, "nothing"],
            127,
            "on host ",
            "cannot start: cannot find the program 'nothing'",
        )
        library = compile_program(
            "tests/tools/programs/profiler.c", "-shared", "-fPIC", "-Wl,-soname,libgone.so"
        )
        program = compile_program(SOURCE, "-Wl,--no-as-needed", library)
        self.once([*TWO_HOSTS, program], 127, "libgone.so: cannot open", "-x LD_LIBRARY_PATH")

    def test_limits(self):
        job = run("prlimit", "--nofile=64", "mpiexec", "-n", 128, SCENARIO)
        self.assertEqual(job.returncode, 1)
        self.assertRegex(
            job.stderr, r"\Ampiexec: on host \S+, rank \d+ cannot start: .*raise ulimit -n.*\n\Z"
        )
        job = run("prlimit", "--fsize=4096", "mpiexec", "-n", 2, SCENARIO)
        self.assertRegex(job.stderr, r"\Ampiexec: rank \d on host \S+ failed: .*ulimit -f\n\Z")
        job = run(compile_program("tests/tools/programs/forbid.c"), "fork", "mpiexec", SCENARIO)
        self.assertEqual(job.returncode, 1)
        self.assertIn("raise ulimit -u", job.stderr)

    def test_builds_that_differ(self):
        debug = ["env", f"LD_LIBRARY_PATH={PREFIX}/lib/limpid/debug", SCENARIO]
        for host in ("a", "b"):
            command = ["--launcher", "fork", "-H", "a", SCENARIO, ":", "-H", host, *debug]
            self.once(
                command,
                1,
                f"rank 1 on host {host} failed: it runs Limpid 0.1.0 (debug build)",
                "0.1.0 (optimized build)",
            )

    def test_versions_that_differ(self):
        other = shutil.copytree(PREFIX, SCRATCH / "other", symlinks=True)
        launcher = other / "bin/mpiexec"
        launcher.write_bytes(launcher.read_bytes().replace(b"0.1.0", b"0.0.9"))
        flags = [*remote_shell('shift; exec sh -c "$*"'), "--prefix", other]
        self.once(
            [*flags, SCENARIO], 1, "host far has Limpid 0.0.9, but this mpiexec is Limpid 0.1.0"
        )

    def test_an_agent_that_never_reports(self):
        self.once(
            [*remote_shell("echo Permission denied >&2; exit 255"), SCENARIO],
            1,
            "rank 0: host far started no agent",
            "status 255",
            "rsh: Permission denied",
        )
        flags = [*remote_shell("echo Password: >&2; exec sleep 100"), "--mca", "network_timeout", 1]
        self.once([*flags, SCENARIO], 1, "did not bring up in 1 s", "rsh: Password:")

    def test_a_chatty_login_does_no_harm(self):
        job = mpiexec(*remote_shell('printf Welcome; shift; exec sh -c "$*"'), "echo", "fine")
        self.assertEqual(
            (job.returncode, job.stdout, job.stderr), (0, "fine\n", "mpiexec: far: Welcome\n")
        )

    def test_an_unknown_launcher_is_not_taken_for_none(self):
        for variable in ("PMIX_RANK", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE"):
            job = run(SCENARIO, env={variable: "2"})
            self.assertEqual((job.returncode, job.stdout), (1, ""))
            self.assertIn(f"{variable} is set", job.stderr)


class Leftovers(JobCase):
    WRAPPED = ["-n", 2, "sh", "-c", f"{SCENARIO} hang; true"]

    def agent_of(self, job):
        return int(Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text())

    def test_no_rank_outlives_the_launcher(self):
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with running(*self.WRAPPED, lines=2) as job:
                job.send_signal(ending)
                self.assert_all_end(job.lines)

    def test_nor_its_agent(self):
        with running(*self.WRAPPED, lines=2) as job:
            os.kill(self.agent_of(job), signal.SIGKILL)
            self.assertEqual(job.wait(30), 1)
            self.assertIn("was lost: its agent was killed by SIGKILL", job.stderr.read())
            self.assert_all_end(job.lines)

    def test_nor_both_at_once(self):
        with running(*self.WRAPPED, lines=2) as job:
            job.send_signal(signal.SIGSTOP)
            os.kill(self.agent_of(job), signal.SIGKILL)
            job.kill()
            self.assert_all_end(job.lines)


class Hardships(JobCase):
    def test_forbidden_cross_memory_attach_only_costs_speed(self):
        forbid = compile_program("tests/tools/programs/forbid.c")
        self.prints(mpiexec("-n", 2, forbid, "attach", SCENARIO, "counters"), "verbs 0, rdma 0\n")

    def test_strangers_change_nothing(self):
        with running("--mca", "btl", "self,tcp", "-n", 2, SCENARIO, "await-input", lines=2) as job:
            strangers = [
                socket.create_connection(("127.0.0.1", port))
                for port in ports_of(job.lines)
                for _ in range(4)
            ]
            false_hello = struct.pack("<II", 272, 0x38) + bytes(272)
            for stranger, text in zip(
                strangers, [b"", b"GET / HTTP/1.0\r\n\r\n", false_hello, b"\1"] * 2
            ):
                stranger.sendall(text)
            self.assertEqual(job.communicate("go\n", timeout=60), ("verbs 0, rdma 0\n", ""))
            self.assertEqual((job.returncode, len(strangers)), (0, 8))
            for stranger in strangers:
                stranger.close()


def ports_of(pids):
    """The IPv4 ports on which these processes listen."""
    sockets = {os.readlink(path) for pid in pids for path in Path(f"/proc/{int(pid)}/fd").iterdir()}
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return [
        int(row[1][-4:], 16) for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets
    ]
