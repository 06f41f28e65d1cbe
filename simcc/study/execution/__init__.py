"""Running jobs: the sampler, thread and cluster runners, and the job store."""
