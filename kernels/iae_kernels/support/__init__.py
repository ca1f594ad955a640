"""What all kernels are built from: compiling, array types, SIMD, random numbers, hashing and grouping."""
