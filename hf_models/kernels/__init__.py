"""Hot loops, compiled with Numba. They take and fill NumPy arrays, and release the GIL."""
