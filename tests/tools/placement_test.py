"""Where ranks run, and what becomes of their output. Other hosts are agents on this one."""

import os

from tests.harness import SCRATCH, JobCase, mpiexec, run

FORK = ["--launcher", "fork"]
WHERE = ["sh", "-c", "echo $PMI_RANK $LIMPID_HOST"]


def hosts_of(*arguments, **options):
    job = mpiexec(*FORK, *arguments, *WHERE, **options)
    places = sorted((int(rank), host) for rank, host in map(str.split, job.stdout.splitlines()))
    return " ".join(host for _, host in places) + job.stderr


def written(contents):
    path = SCRATCH / "hosts"
    path.write_bytes(contents.encode())
    return path


class Mapping(JobCase):
    def test_policies(self):
        for arguments, expected in [
            ([], "a a b"),
            (["-n", 2], "a a"),
            (["-n", 6], "a a b a b a"),
            (["--map-by", "node"], "a b a"),
            (["-ppn", 2, "-n", 5], "a a b b a"),
            (["--map-by", "ppr:1:node"], "a b"),
            (["-n", 1, *WHERE, ":", "-n", 2], "a a b"),
            (["-n", 1, *WHERE, ":", "-H", "c"], "a c"),
        ]:
            with self.subTest(arguments):
                self.assertEqual(hosts_of("--host", "a:2,b", *arguments), expected)

    def test_host_files_as_people_write_them(self):
        for contents in [
            "a:2\nb\n",
            "a slots=2\nb slots=1 max_slots=4",
            "a\nb\na\n",
            "\ufeff# mine\r\n\r\n  a\tSlots = 2  # fast\r\nb\r\n",
            "a\nA\nb: 1\n",
        ]:
            for option in ("--hostfile", "-machinefile", "-f"):
                self.assertEqual(hosts_of(option, written(contents)), "a a b", contents)

    def test_a_bad_line_is_named(self):
        for line, cause in [
            ("b:two", "'two' is no number of slots"),
            ("b slots=0", "'0' is no number of slots"),
            ("b 4", "expected HOST, HOST:SLOTS or HOST slots=SLOTS, not 'b 4'"),
            ("-oProxyCommand", "'-oProxyCommand' is no host name"),
            ("b;c", "'b;c' is no host name"),
        ]:
            self.fails(["-f", written(f"a\n{line}\n"), "true"], 2, f"hosts:2: {cause}")
        self.fails(["-f", written("# none\n"), "true"], 2, "names no host")

    def test_a_node_list_past_the_limits_is_refused(self):
        for nodes, words in {
            "n[1-999999][1-999999][]": "empty brackets",
            "n[1-999999][1-999999]": "over 65536 names",
            "n" + "[1]" * 30_000: "a name of over 255 bytes",
        }.items():
            slurm = {"SLURM_JOB_ID": "1", "SLURM_JOB_NODELIST": nodes, "SLURM_TASKS_PER_NODE": "1"}
            self.fails(["true"], 2, words, env=slurm)

    def test_allocations(self):
        slurm = {
            "SLURM_JOB_ID": "1",
            "SLURM_JOB_NODELIST": "n[09-10],r[1,3]x",
            "SLURM_TASKS_PER_NODE": "2,1(x3)",
        }
        self.assertEqual(hosts_of(env=slurm), "n09 n09 n10 r1x r3x")
        self.assertEqual(hosts_of("-H", "N09", env=slurm), "n09 n09")
        engine = {
            "JOB_ID": "1",
            "PE_HOSTFILE": str(written("a 1 all.q@a UNDEFINED\nb.x 2 all.q@b 0,1\n")),
        }
        self.assertEqual(hosts_of(env=engine), "a b.x b.x")
        self.assertEqual(
            hosts_of(env={"PBS_JOBID": "1", "PBS_NODEFILE": str(written("b\na\nb\n"))}), "b b a"
        )

    def test_displays(self):
        job = mpiexec(*FORK, "-H", "a:2", "-n", 1, "--display-allocation", "--display-map", "true")
        self.assertEqual(
            job.stderr, "mpiexec: host a has 2 slots\nmpiexec: rank 0 runs true on host a\n"
        )


class Binding(JobCase):
    MASK = ["sh", "-c", "echo $PMI_RANK $(taskset -cp $$ | sed 's/.* //')"]

    def test_stays_inside_the_given_processors(self):
        allowed = sorted(os.sched_getaffinity(0))
        flags = ["--bind-to", "hwthread", "-n", 2]
        job = run("taskset", "-c", allowed[-1], "mpiexec", *flags, *self.MASK)
        self.assertEqual(
            sorted(job.stdout.splitlines()), [f"{rank} {allowed[-1]}" for rank in (0, 1)]
        )
        masks = {line.split()[1] for line in mpiexec(*flags, *self.MASK).stdout.splitlines()}
        self.assertEqual(len(masks), min(2, len(allowed)))

    def test_on_a_larger_machine(self):
        machine = {"HWLOC_SYNTHETIC": "package:2 core:4 pu:2"}
        for flags, expected in [
            (["--bind-to", "core"], ["Core 0", "Core 1", "Core 2"]),
            (["--map-by", "socket", "--bind-to", "core"], ["Core 0", "Core 4", "Core 1"]),
            (["--map-by", "core", "--bind-to", "socket"], ["Package 0"] * 3),
            (["--bind-to", "socket"], ["Package 0", "Package 1", "Package 0"]),
            (["--map-by", "socket:PE=2"], ["Core 0-1", "Core 4-5", "Core 2-3"]),
        ]:
            job = mpiexec(*flags, "--report-bindings", "-n", 3, "true", env=machine)
            self.assertEqual(
                [line.split("bound to ")[1].split(" (")[0] for line in job.stderr.splitlines()],
                expected,
            )
        self.fails(["--map-by", "socket:PE=5", "true"], 1, "a Package offers 4", env=machine)
        self.fails(["--bind-to", "cpu", "true"], 2, "--bind-to does not know 'cpu'")


class Output(JobCase):
    def test_tags_and_files(self):
        folder = SCRATCH / "out" / "put"
        command = ["sh", "-c", "echo a; echo b; printf c >&2"]
        job = mpiexec("--tag-output", "--output-filename", folder, "-n", 1, *command)
        self.assertEqual(
            (job.stdout, job.stderr), ("[0]<stdout>: a\n[0]<stdout>: b\n", "[0]<stderr>: c")
        )
        self.assertEqual(
            {path.name: path.read_text() for path in folder.iterdir()},
            {"rank.0.stdout": "a\nb\n", "rank.0.stderr": "c"},
        )

    def test_a_timeout(self):
        self.fails(["--timeout", 1, "sleep", 100], 124, "has run for the 1 s of --timeout")

    def test_the_working_directory(self):
        self.prints(mpiexec("-n", 1, "--wdir", "/usr", "pwd"), "/usr\n")
        self.fails(["--wdir", "/nothing", "pwd"], 126, "cannot enter the directory '/nothing'")
