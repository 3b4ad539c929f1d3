"""Looks for device code whose results differ between cuclang and NVIDIA's nvcc."""
