"""`fit --log` and `pattern`. Real clusters' logs are not ours to ship: they are looked for beside the checkout."""

import json
import math
import re
import statistics
import subprocess
import unittest

from program import HAS_MPI, ROOT, ProgramTest, imb_log

CLUSTERS = ROOT.parent / "shared/data/clusters"
MACHINES = ROOT / "examples/machines"
OPERATIONS = "sendrecv", "allreduce", "bcast", "allgather", "alltoall", "gather", "barrier"


def times_in(path):
    """By operation and bytes, the median of t_max."""
    times = {}
    for name, table in re.findall(r"# Benchmarking (\w+)(.*?)(?=# Benchmarking|\Z)", path.read_text(), re.DOTALL):
        for size, most in re.findall(r"^ +(\d+) +\d+ +[\d.]+ +([\d.]+) +[\d.]+", table, re.MULTILINE):
            times.setdefault((name.lower(), int(size)), []).append(float(most) * 1e-6)
    return {key: statistics.median(seconds) for key, seconds in times.items()}


class Logs(ProgramTest):
    def call_of(self, operation, size, layout, machine="m.json"):
        return self.json(f"predict pattern --op {operation} --bytes {size} --machine {machine} --layout {layout}")

    def test_logs_of_one_and_two_nodes_make_a_machine_file(self):
        (self.folder / "1.out").write_text(imb_log(16, lambda size: 4 + size / 200))
        (self.folder / "2.out").write_text(imb_log(32, lambda size: 7 + size / 150, wild=256))
        done = self.launch("fit --log 1x16=1.out --log 2x16=2.out -o m.json")
        self.assertIn("2.out: 1 run(s) of IMB Allreduce on 2x16\n", done.stderr)
        self.assertIn("allreduce on 2x16: left out 1 wild", done.stderr)
        self.assertAlmostEqual(self.call_of("allreduce", 256, "2x16x1")["predicted_seconds"], 8.7e-6, delta=0.5e-6)
        advice = self.json("advise heat --size 2000x2000 --work-seconds 10 --machine m.json --cores 64 --max-nodes 4")
        self.assertEqual({entry["nodes"] for entry in advice["layouts"]}, {4})

        self.refuses("fit --log 1x16=1.out -o m.json", "1 table(s)", "--append")
        (self.folder / "4.out").write_text(imb_log(64, lambda size: 10 + size / 130))
        machine = self.json("fit --log 4x16=4.out --append -o m.json")
        self.assertEqual([times["nodes"] for times in machine["mpi_operations"]], [1, 2, 4])
        self.assertEqual(self.json("fit --log 2x32=4.out --append -o m.json")["cores_per_node"], 32)
        self.refuses("fit --log 2x32=2.out", "2.out:1", "32 ranks")
        self.refuses("fit --log 32=2.out", "NODESxRANKS=FILE")

    def test_real_logs_replace_an_emulated_network_and_lose_nothing_typed(self):
        emulated = {"emulated": "virtual", "segments": [{"from_bytes": 0, "beta": 1e-3, "tau": 1e-7}]}
        (self.folder / "m.json").write_text(json.dumps({
            "format": "halocline-machine/1", "numa_regions_per_node": 4, "links": {"network": emulated},
            "mpi_operations": [{"operation": "bcast", "nodes": 2, "ranks_per_node": 4, "samples": [[8, 1e-3]]}]}))
        (self.folder / "2.out").write_text(imb_log(32, lambda size: 7 + size / 150))
        self.refuses("fit --log 2x16=2.out -o m.json", "description of a node")
        machine = self.json("fit --log 2x16=2.out --append -o m.json")
        self.assertEqual((machine["links"], len(machine["mpi_operations"])), ({}, 1))
        self.assertEqual(machine["numa_regions_per_node"], 4)

    @unittest.skipUnless(CLUSTERS.exists(), "needs the real clusters' logs")
    def test_a_real_clusters_larger_runs_are_foreseen(self):
        folder = CLUSTERS / "tesseract"
        self.text(f"fit --log 1x24={folder}/imb-1x24.out --log 2x24={folder}/imb-2x24.out -o m.json")
        errors, inside = [], []
        for nodes in 4, 16:
            for (operation, size), real in times_in(folder / f"imb-{nodes}x24.out").items():
                if size in (8, 128, 1024, 16384, 262144):
                    call = self.call_of(operation, size, f"{nodes}x24x1")
                    errors.append(abs(call["predicted_seconds"] / real - 1))
                    inside.append(call["range_seconds"][0] <= real <= call["range_seconds"][1])
        self.assertEqual(len(errors), 30)
        self.assertLess(statistics.median(errors), 0.15)
        self.assertGreaterEqual(statistics.mean(inside), 0.7)

    def test_the_shipped_archer2_gives_its_published_times(self):
        for operation, size, nodes, microseconds in [("allreduce", 8, 32, 23.3), ("allreduce", 16384, 32, 264),
                                                     ("allreduce", 262144, 1, 1668), ("sendrecv", 16384, 8, 8.7)]:
            call = self.call_of(operation, size, f"{nodes}x128x1", MACHINES / "archer2.json")
            self.assertLess(abs(math.log(call["predicted_seconds"] / microseconds / 1e-6)), 0.2, operation)

    def test_advice_names_few_assumptions_and_the_run_that_would_decide(self):
        job = f"heat --size 1000x1000x1000 --steps 20000 --work-seconds 2e5 --machine {MACHINES}/archer2.json"
        advice = self.json(f"advise {job} --cores 256 --max-nodes 2")
        self.assertLessEqual(len(advice["assumptions"]), 3)
        self.assertLessEqual(advice["layouts"][0]["threads"], 16)  # a NUMA region
        self.assertFalse(advice["layouts"][-1]["tied"])
        self.assertRegex(advice["deciding_run"], r"^halocline scale heat .*--steps \d{3} .*--layouts 2x\d+x\d+,2x")
        self.text(advice["deciding_run"].removeprefix("halocline") + " --dry-run")
        self.assertRegex(self.text(f"predict {job} --layout 2x128x1"),
                         r"predicted +\d\d0 s .*\nrange +\d\d0 s to \d\d00 s")

    def test_spare_memory_gives_small_blocks_the_deep_halos_that_would_favour_one_rank_a_node(self):
        machine = json.loads((MACHINES / "archer2.json").read_text())
        machine["compute"] = {f"heat/3d/{steps}": 2e-10 + 8e-10 / steps for steps in (1, 2, 4, 8)}
        job = "heat --size 1000x1000x1000 --steps 1000 --machine m.json"
        for node_bytes, least, most in (2e9, 2, 2.15), (256e9, 2.15, 3):
            (self.folder / "m.json").write_text(json.dumps(machine | {"memory_bytes_per_node": node_bytes}))
            fields = 16 * self.json(f"predict {job} --layout 16x8x8")["memory_bytes_per_node"] / 8e9
            self.assertTrue(least < fields < most + 0.01, fields)
        self.assertLessEqual(self.json(f"advise {job} --cores 1024 --max-nodes 8")["layouts"][0]["threads"], 16)

    def test_of_tied_layouts_the_advice_starts_that_with_the_fewest_nodes(self):
        job = f"advise heat --size 9000x9000 --steps 10 --work-seconds 1e3 --machine {MACHINES}/peta4.json --cores 64"
        tied = [entry for entry in self.json(job)["layouts"] if entry["tied"]]
        self.assertGreater(max(entry["nodes"] for entry in tied), 2)
        self.assertRegex(self.text(job), r"--layouts 2x(.*\n)+To run it as 2x.*\n.*\n.* srun --nodes=2 ")

    def test_advice_leaves_no_rank_empty(self):
        job = f"advise heat --size 20x10 --work-seconds 1 --machine {MACHINES}/archer2.json --cores 256 --max-nodes 2"
        advice = self.json(job)
        self.assertIn("2x128x1", [entry["layout"] for entry in advice["left_out"] if "work" in entry["reason"]])
        self.assertTrue(all(2 * entry["ranks_per_node"] <= 200 for entry in advice["layouts"]))

    def test_compute_costs_can_be_borrowed(self):
        (self.folder / "own.json").write_text(json.dumps({"format": "halocline-machine/1", "compute": {"heat": 1e-9}}))
        job = f"predict heat --size 1000x1000 --steps 1000 --depth 1 --machine {MACHINES}/archer2.json --layout 1x1x1"
        prediction = self.json(job + " --compute-from own.json")
        self.assertAlmostEqual(prediction["predicted_seconds"], 1)
        self.assertGreater(prediction["range_seconds"][1], 1.4)
        self.refuses(f"{job} --compute-from {MACHINES}/archer2.json", "no compute costs")


class Pattern(ProgramTest):
    def test_every_operation_runs_and_delivers(self):
        for operation in OPERATIONS:
            for ranks in [None, 3] if HAS_MPI else [None]:
                run = self.json(f"run pattern --op {operation} --bytes 1001 --calls 3", ranks=ranks)
                self.assertEqual((run["op"], run["result"]), (operation, {"calls": 3}))
        self.refuses("run pattern --op reduce", "allreduce")

    def test_a_shift_sends_what_is_predicted(self):
        run = self.json(f"run pattern --bytes 64 --calls 2 --emulate-nodes 2 --machine {MACHINES}/peta4.json", ranks=4)
        predicted = self.json(f"predict pattern --bytes 64 --machine {MACHINES}/cat-2007.json --layout 2x2x1")
        self.assertEqual(run["links"], predicted["links"])
        self.assertEqual(run["links"]["network"], {"messages": 2, "bytes": 128})

    def test_the_probes_job_script_is_shell(self):
        script = self.text("probe --job-script 4 -o \"it's.json\"")
        self.assertIn("#SBATCH --nodes=4\n", script)
        subprocess.run(["bash", "-n"], input=script, text=True, check=True)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_probe_times_operations_on_more_and_more_nodes(self):
        machine = self.json("probe --seconds 0 --emulate-nodes 3 -o m.json", ranks=6, timeout=360,
                            HWLOC_SYNTHETIC="pack:2 [numa] l3:1(size=8000000) core:3 pu:1")
        timed = {(times["operation"], times["nodes"], times["ranks_per_node"]) for times in machine["mpi_operations"]}
        self.assertEqual(timed, {(name, nodes, 2) for name in OPERATIONS[:-1] for nodes in (2, 3)})
        self.assertEqual((machine["numa_regions_per_node"], machine["cache_bytes_per_node"]), (2, 16e6))
        self.assertGreater(machine["memory_bandwidth_per_node"], 0)


if __name__ == "__main__":
    unittest.main()
