"""Trains Steadylight's sampler and denoiser in PyTorch and exports them as ONNX."""
