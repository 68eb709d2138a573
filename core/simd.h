// Loops for the compiler to vectorise, with the instructions chosen at run time.
#ifndef HUNCH_CORE_SIMD_H
#define HUNCH_CORE_SIMD_H

// Compiles a function once for each x86 vector width. NEON is always there on aarch64. The choice
// is made before ThreadSanitizer has started, which it cannot bear. Clang 14 would export the
// function that chooses, even for a static one, so it gets the plain loop.
#if !defined(__x86_64__) || defined(__SANITIZE_THREAD__) || defined(__clang__)
#define HN_VECTORISED
#elif __GNUC__ >= 12
#define HN_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else // This has no instructions for bytes at the full width.
#define HN_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#endif

// For a part of such a function, which would otherwise be compiled for the narrowest alone.
#define HN_INLINE static inline __attribute__((always_inline))

#endif
