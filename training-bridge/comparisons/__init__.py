"""The paper's ablation and its two rivals, trained alike and run over a quality suite's inputs."""
