"""Jobs across network namespaces, started by a real sshd and by a stand-in for PBS."""

import json
import shutil
from pathlib import Path

from tests.checker.cases import Case
from tests.harness import (
    PREFIX,
    SCRATCH,
    VALGRIND,
    JobCase,
    compile_program,
    complaints,
    mpiexec,
    run,
    running,
)

SCENARIO = compile_program("tests/tools/programs/scenario.c")
LIVES = compile_program("tests/tools/programs/lives.c")
FOOTPRINT = compile_program("tests/tools/programs/footprint.c")
SUITE = "tests/ranks/suite"
HOSTS = ["--host", "a:2,b:2,c:3"]
QUICK = ["--mca", "network_timeout", 3]


def listening(host):
    return run("ip", "netns", "exec", host, "ss", "-Hltn", "not", "sport", "22").stdout.split()[
        3::5
    ]


class OnOneHost(JobCase):
    def test_the_suite_passes_under_hydra(self):
        installed = {"LD_LIBRARY_PATH": str(PREFIX / "lib")}
        job = run("mpiexec.hydra", "-launcher", "fork", "-n", 3, SUITE, env=installed)
        self.assertEqual((job.returncode, job.stderr), (0, ""), job.stderr)
        job = run("mpiexec.hydra", "-launcher", "fork", "-n", 3, FOOTPRINT)
        self.assertRegex(job.stdout, r"\A\d+\n\Z")  # One job, and not three.

    def test_a_tiny_dev_shm_does_no_harm(self):
        script = 'mount -t tmpfs -o size=4k shm /dev/shm && exec "$@"'
        job = run("unshare", "--mount", "sh", "-c", script, "sh", "mpiexec", "-n", 3, SUITE)
        self.assertEqual((job.returncode, job.stderr), (0, ""), job.stderr)


class AcrossHosts(JobCase):
    def test_the_suite_passes_on_both_builds(self):
        for flags in ([], ["--check", "--map-by", "node"], ["-x", "THREADS=1"]):
            with self.subTest(flags):
                job = mpiexec(*flags, *HOSTS, SUITE, timeout=600)
                self.assertEqual((job.returncode, complaints(job)), (0, ""), job.stderr)
                self.assertRegex(job.stdout, r"passed: 2\d\d")

    def test_the_task_counter_is_clean_under_valgrind(self):
        counter = compile_program("examples/task_counter.c")
        self.prints(mpiexec("--host", "a:2,b,c", *VALGRIND, counter), "")

    def test_one_report_covers_all_hosts(self):
        report = SCRATCH / "report.json"
        for name in ("unset_after_send", "deadlock_of_receives", "race_in_fence_epoch"):
            case = Case(Path(f"tests/checker/bugs/{name}.c"))
            flags = ["--memcheck", "--report", report, "--host", "a,b,c", *case.launcher_flags()]
            mpiexec(*flags, case.program, "bug")
            (finding,) = json.loads(report.read_text())["findings"]
            kind, ranks, *_ = case.flags("finding")
            self.assertEqual((finding["kind"], finding["ranks"]), (kind, json.loads(f"[{ranks}]")))

    def test_arguments_variables_and_input_arrive_verbatim(self):
        text = "a 'b' \"c\" $(d) `e` ; * \\ \n %41"
        script = 'printf "%s|" "$(hostname)" "$1" "$A" "$B" "$PWD" "$(wc -c)"'
        command = [
            "--host",
            "b",
            "-genv",
            "A",
            text,
            "--wdir",
            "/usr",
            "sh",
            "-c",
            script,
            "-",
            text,
        ]
        job = mpiexec(*command, env={"B": text}, stdin="x" * 1_000_000)
        self.prints(job, f"b|{text}|{text}|{text}|/usr|1000000|")

    def test_a_job_spawns_onto_other_hosts(self):
        self.prints(
            mpiexec("--host", "a,b,c", "-n", 1, LIVES, "spawn", LIVES, "child"), "2 children\n"
        )

    def test_another_prefix_with_a_space(self):
        moved = shutil.copytree(PREFIX, SCRATCH / "else where's", symlinks=True)
        job = mpiexec("--host", "a", "--prefix", moved, "printenv", "LD_LIBRARY_PATH")
        self.assertRegex(job.stdout, rf"^({moved}/lib/limpid/\w+:)*{moved}/lib/limpid/optimized\n")


class Tcp(JobCase):
    def test_parameters_choose_addresses_and_ports(self):
        ports = ["--mca", "btl_tcp_port_min", 7000, "--mca", "btl_tcp_port_range", 2]
        for choice, expected in [
            (["btl_tcp_if_include", "fd09::/64"], ["[fd09::2]"]),
            (["btl_tcp_if_include", "10.9.0.0/24"], ["10.9.0.2"]),
            (["btl_tcp_if_exclude", "docker0"], ["10.9.0.2", "[fd09::2]"]),
        ]:
            flags = [*ports, "--mca", *choice, "--host", "a:2,b"]
            self.assertEqual(mpiexec(*flags, LIVES, "sessions").returncode, 0)
            with running(*flags, SCENARIO, "hang", lines=3):
                wanted = [f"{address}:{port}" for address in expected for port in (7000, 7001)]
                self.assertEqual(sorted(listening("a")), wanted)
        self.fails(
            [*ports, "--host", "a:3,b", SCENARIO],
            1,
            "no TCP port from 7000 to 7001 is free on host a",
        )
        self.fails(
            ["--mca", "btl_tcp_if_include", "ib0", "--host", "a,b", SCENARIO],
            1,
            "leave no interface",
            "eth0 10.9.0.",
        )

    def test_a_job_of_one_host_opens_no_port(self):
        with running("--host", "a:3", SCENARIO, "hang", lines=3):
            self.assertEqual(listening("a"), [])

    def test_ranks_that_cannot_reach_each_other_say_so(self):
        flags = ["--mca", "btl_tcp_if_include", "docker0", "--host", "a,b"]
        self.fails(
            [*flags, SCENARIO], 1, "cannot reach rank", "172.17.0.1 port", "btl_tcp_if_include"
        )


class Failures(JobCase):
    def test_the_remote_shell_is_quoted(self):
        self.fails(
            ["--host", "a,nowhere", SCENARIO],
            1,
            "rank 1: host nowhere started no agent",
            "ssh: ssh: Could not resolve hostname",
        )
        self.fails(
            ["--host", "a", "--prefix", "/nothing", SCENARIO],
            1,
            "status 127",
            "--prefix",
            "/nothing/bin/mpiexec",
        )

    def test_a_host_that_is_cut_off(self):
        with running(*QUICK, "--host", "a,b", SCENARIO, "hang", lines=2) as job:
            run("ip", "link", "set", "to-b", "down")
            try:
                self.assertEqual(job.wait(30), 1)
                self.assertIn("rank 1: host b is cut off", job.stderr.read())
                self.assert_all_end(job.lines)
            finally:
                run("ip", "link", "set", "to-b", "up")
                run("ip", "neigh", "flush", "all")

    def test_no_rank_outlives_a_killed_launcher(self):
        with running("--host", "a,b", "sh", "-c", f"{SCENARIO} hang; sleep 100", lines=2) as job:
            job.kill()
            self.assert_all_end(job.lines)

    def test_a_slow_reader_is_no_silence(self):
        job = run(
            "sh", "-c", "mpiexec --mca network_timeout 2 --host a seq 1000000 | (sleep 5; wc -l)"
        )
        self.prints(job, "1000000\n")


class Pbs(JobCase):
    def setUp(self):
        nodes = SCRATCH / "nodes"
        nodes.write_text("a\na\nb\nc\n")
        path = f"{Path('tests/cluster/testbeds').absolute()}:{PREFIX}/bin:/usr/bin:/bin"
        self.job = {
            "PBS_NODEFILE": str(nodes),
            "PBS_JOBID": "7.server",
            "PBS_JOBCOOKIE": "0123456789ABCDEF",
            "PATH": path,
        }

    def test_ranks_fill_the_allocation(self):
        job = mpiexec("sh", "-c", "echo $PMI_RANK $PBS_NODENUM $(wc -c)", env=self.job, stdin="in")
        self.assertEqual(sorted(job.stdout.splitlines()), ["0 0 2", "1 0 0", "2 2 0", "3 3 0"])
        self.prints(mpiexec(LIVES, "sessions", env=self.job), "session of 4\n" * 8)

    def test_a_crash_is_no_bare_status(self):
        self.fails(
            [SCENARIO, "crash"],
            139,
            "rank 3 on host c was killed by SIGSEGV",
            "Misbehave (scenario.c:",
            env=self.job,
        )

    def test_a_caller_without_the_secret_is_no_agent(self):
        self.fails([SCENARIO], 1, "started no agent", env={**self.job, "TASK_COOKIE": "guess"})
