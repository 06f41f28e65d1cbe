"""Parameters, scenario files and rosters, and their conversion to the arrays that the kernel reads."""
