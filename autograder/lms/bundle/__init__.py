"""The autograder that Gradescope runs: packing it here, and running it there."""
