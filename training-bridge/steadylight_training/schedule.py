"""What changes as a run goes on. `progress` goes from 0 to 1."""

WARM_UP = 0.02
# From scratch, the denoiser first learns what samples are worth; then the sampler takes over.
SAMPLER_FADE = (0.08, 0.16)


def learning_rate(peak: float, progress: float) -> float:
    return peak * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


def sampler_fade(progress: float) -> float:
    start, end = SAMPLER_FADE
    return min(max((progress - start) / (end - start), 0), 1)
