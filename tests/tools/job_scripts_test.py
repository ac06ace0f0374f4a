"""Command lines and allocations as Open MPI's and MPICH's users have them."""

import os
import shlex
from pathlib import Path

from tests.harness import SCRATCH, JobCase, compile_program, mpiexec, run

FORK = "--launcher fork"


def written(name, text):
    (SCRATCH / name).write_text(text)
    return SCRATCH / name


def launch(options, script, **settings):
    return mpiexec(*shlex.split(options), "sh", "-c", script, cwd=SCRATCH, **settings)


class ScriptCase(JobCase):
    def lines(self, options, script="echo $PMI_RANK", **settings):
        job = launch(options, script, **settings)
        self.assertEqual(job.returncode, 0, job.stderr)
        self.assertLessEqual(job.stderr.count("\n"), 1, job.stderr)
        return "; ".join(sorted(job.stdout.splitlines()))


class CommandLines(ScriptCase):
    def test_parameters_of_open_mpi_are_passed_over_in_one_line(self):
        options = "-c 2 --mca pml ob1 --mca coll ^hcoll --prtemca orte_tmpdir_base /x --mca osc ucx"
        job = launch(f"{options} -disable-auto-cleanup", "true")
        self.assertEqual((job.returncode, job.stderr.count("\n")), (0, 1), job.stderr)
        self.assertIn("pml ob1, coll ^hcoll, orte_tmpdir_base /x, osc ucx, -disable", job.stderr)
        self.prints(launch(f"-q {options}", "true"), "")

    def test_those_with_a_counterpart_have_its_effect(self):
        for options, name, value in [
            ("--mca btl ^openib,uct", "btl", "self,sm,tcp"),
            ("--mca btl self,vader,smcuda", "btl", "self,sm"),
            ("--mca btl_vader_single_copy_mechanism none", "btl_sm_single_copy_mechanism", "none"),
            ("-iface lo", "btl_tcp_if_include", "lo"),
            ("-usize=9", "mpi_universe_size", "9"),
        ]:
            self.assertEqual(self.lines(f"-n 1 {options}", f"echo $LIMPID_MCA_{name}"), value)

    def test_mistakes_and_what_is_lacking_are_named(self):
        for options, cause in [
            ("--mca btl_sm_eager_limt 1", "nearest is 'btl_sm_eager_limit'"),
            ("--mca pml_unexpected_limi 1", "nearest is 'pml_unexpected_limit'"),
            ("--xterm 0", "lacks the option --xterm"),
            ("--check=yes", "--check takes no value"),
            ("-n 2 --stdin 2", "--stdin names none"),
            ("-n 3 -H localhost:2 --map-by :NOOVERSUBSCRIBE", "slots for only 2"),
            (f"-rf {written('gap', 'rank 1=a slot=0')}", "no line for rank 0"),
            (f"--app {written('plain', 'true')}", "cannot be joined with other programs"),
        ]:
            self.fails([*shlex.split(options), "true"], 2, cause)
        self.fails(["--app", written("loop", f"--app {SCRATCH}/loop")], 2, "files of programs")

    def test_the_default_is_a_rank_for_each_core(self):
        cores = {
            Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings").read_text()
            for cpu in os.sched_getaffinity(0)
        }
        self.assertEqual(launch("", "echo").stdout, "\n" * len(cores))
        threads = len(os.sched_getaffinity(0))
        self.assertEqual(launch("--use-hwthread-cpus", "echo").stdout, "\n" * threads)

    def test_variables_give_a_rank_its_place(self):
        names = ["RANK", "SIZE", "LOCAL_RANK", "LOCAL_SIZE"]
        words = [f"$OMPI_COMM_WORLD_{name}" for name in names] + [
            "$MPI_LOCALRANKID $MPI_LOCALNRANKS"
        ]
        self.assertEqual(
            self.lines(f"{FORK} --host=a:2,b", "echo " + " ".join(words)),
            "0 3 0 2 0 2; 1 3 1 2 1 2; 2 3 0 1 0 1",
        )

    def test_input_and_output(self):
        read = "read line; echo $PMI_RANK$line"
        for options, lines in [("--stdin 1", "0; 1x"), ("--stdin none", "0; 1")]:
            for place in ("-n 2", f"{FORK} -H a,b"):
                self.assertEqual(self.lines(f"{place} {options}", read, stdin="x\n"), lines)
        self.assertEqual(self.lines("-n 2 -l"), "[0] 0; [1] 1")
        self.assertEqual(self.lines(f"{FORK} -H a -prepend-pattern %h.%r:"), "a.0:0")
        self.assertEqual(self.lines("-n 1 --merge-stderr-to-stdout", "echo no >&2"), "no")
        self.assertEqual(self.lines("-n 2 -outfile-pattern said.%r"), "")
        self.assertEqual((SCRATCH / "said.1").read_text(), "1\n")

    def test_a_file_of_programs(self):
        path = written("programs", "\ufeff# two\r\n-n 1 echo 'a  b'\r\n\r\n-np 2 echo c\r\n")
        for option in ("--app", "-configfile"):
            job = mpiexec(option, path, "-l")
            self.assertEqual(sorted(job.stdout.splitlines()), ["[0] a  b", "[1] c", "[2] c"])

    def test_placing(self):
        where = "echo $PMI_RANK$LIMPID_HOST"
        self.assertEqual(self.lines(f"{FORK} -H a:2,b:2 -n 3 --rank-by node", where), "0a; 1b; 2a")
        ranks = written("ranks", "RANK 1=+n0 slot=0:0\r\nrank 0 = b slot=0\r\n")
        job = launch(f"{FORK} -H a,b -rf {ranks} --report-bindings", where)
        self.assertEqual(sorted(job.stdout.split()), ["0b", "1a"])
        self.assertEqual(job.stderr.count("is bound to Core 0 "), 2, job.stderr)
        hosts = written("bound", "localhost:1 binding=core")
        for options in (f"-f {hosts}", "-n 1 --cpu-set 0", "-n 1 -bind-to core:1"):
            self.assertIn("to Core 0 ", launch(f"{options} --report-bindings", "true").stderr)

    def test_ranks_for_each_socket(self):
        machine = {"HWLOC_SYNTHETIC": "package:2 core:4 pu:1"}
        job = launch("--map-by ppr:2:socket --bind-to core --report-bindings", "true", env=machine)
        cores = [line.split("Core ")[1][0] for line in job.stderr.splitlines() if "Core " in line]
        self.assertEqual(cores, ["0", "1", "4", "5"], job.stderr)


class Instructions(JobCase):
    def test_one_that_valgrind_lacks_has_its_cure(self):
        source = written("wide.c", 'int main(void) { __asm__("vpxorq %zmm0, %zmm0, %zmm0"); }')
        self.fails(["--memcheck", "-n", 1, compile_program(source)], 132, "-mno-avx512f")


class Forks(JobCase):
    def test_a_child_that_exits_leaves_the_job_alone(self):
        program = compile_program("tests/tools/programs/forking.c")
        for flags in ([], ["--check"], ["--launcher", "fork", "-H", "a,b"]):
            self.prints(mpiexec(*flags, "-n", 2, program), "0 2\n" * 2)


class Schedulers(ScriptCase):
    """Against stand-ins that note their arguments and environment, and run the agent here."""

    def started(self, tool, variables, answer=""):
        folder = SCRATCH / tool
        folder.mkdir()
        script = f"""#!/bin/bash
            [[ $1 != resource ]] || exec echo {shlex.quote(answer)}
            echo "${{*:1:$#-2}} $(env | grep -E '^SLURM_(CPU|GPU|LABEL)')" >>{folder}/calls
            exec "${{@: -2}}"
            """
        written(f"{tool}/{tool}", script).chmod(0o755)
        variables["PATH"] = f"{folder}:{run('printenv', 'PATH').stdout.strip()}"
        hosts = self.lines("", "echo $PMI_RANK$LIMPID_HOST$SLURM_GPUS", env=variables)
        return hosts, sorted(map(str.strip, (folder / "calls").read_text().splitlines()))

    def test_lsf(self):
        hosts, calls = self.started("blaunch", {"LSB_JOBID": "7", "LSB_MCPU_HOSTS": "a 2 b 1 "})
        self.assertEqual((hosts, calls), ("0a; 1a; 2b", ["-no-shell a", "-no-shell b"]))

    def test_flux(self):
        groups = '{"rank":"1","children":{"core":"3"}},{"rank":"0","children":{"core":"0-1"}}'
        answer = f'{{"version":1,"execution":{{"R_lite":[{groups}],"nodelist":["n[1-2]"]}}}}'
        hosts, calls = self.started("flux", {"FLUX_URI": "local:///none"}, answer)
        self.assertEqual((hosts, calls), ("0n1; 1n1; 2n2", ["exec -r 0", "exec -r 1"]))

    def test_a_heterogeneous_slurm_job_with_options_for_its_tasks(self):
        variables = {"SLURM_JOB_ID": "7", "SLURM_HET_SIZE": "2", "SLURM_GPUS": "4"}
        variables |= {"SLURM_CPU_BIND": "map_cpu:0", "SLURM_LABELIO": "1"}
        for group, host in enumerate("ab"):
            variables[f"SLURM_JOB_NODELIST_HET_GROUP_{group}"] = host
            variables[f"SLURM_TASKS_PER_NODE_HET_GROUP_{group}"] = str(group + 1)
        hosts, calls = self.started("srun", variables)
        self.assertEqual(hosts, "0a4; 1b4; 2b4")
        self.assertEqual([call.split()[-1] for call in calls], ["--het-group=0", "--het-group=1"])
