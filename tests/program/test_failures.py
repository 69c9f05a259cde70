"""A failure on one rank of a user's program ends the whole job, with its cause."""

import unittest

from program import HAS_MPI, ProgramTest, if_mpi


class Failures(ProgramTest):
    def ends(self, how, ranks, message, status):
        done = self.launch(how, ranks=ranks, program="test-failing", timeout=60)
        messages = [line for line in done.stderr.splitlines() if line.startswith("halocline:")]
        self.assertEqual(len(messages), 1, done.stderr)
        self.assertRegex(messages[0], message)
        self.assertEqual(done.returncode, status) if status else self.assertNotEqual(done.returncode, 0)

    def test_on_several_ranks(self):
        for how, status in ("throw", 1), ("throw by-message", 1), ("input", 2), ("fail", 7), ("thread", None):
            with self.subTest(how):
                self.ends(how, 3, "^halocline: rank 2: negative density$", status)

    def test_on_one_rank(self):
        self.ends("throw", None, "^halocline: negative density$", 1)

    def test_the_same_failure_everywhere_is_one_message(self):
        self.ends("everywhere", if_mpi(4), "a grid has from 1", 2)

    def test_a_rank_that_leaves_is_named_by_its_neighbour(self):
        for how in "return", "return by-message", "return in-shifts", "catch", "catch by-message":
            with self.subTest(how):
                self.ends(how, 2, "rank 1 has left: it destroyed its plan after 3 exchange", 1)

    def test_a_field_that_mpi_may_still_read_is_kept(self):
        self.assertIn("the field has 2 owners", self.launch("outlive", ranks=2, program="test-failing").stderr)

    @unittest.skipIf(HAS_MPI, "is about a build without MPI")
    def test_a_launcher_is_refused_without_mpi(self):
        self.refuses("run heat", "this build has no MPI", PMI_SIZE=4)


if __name__ == "__main__":
    unittest.main()
