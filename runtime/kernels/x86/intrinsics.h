// The compiler's intrinsics, and the instructions that it handles badly: with the intrinsics for a
// dot product, GCC 12 copies every sum from register to register. The tests have another header of
// this name, through which any CPU can run these kernels.
#ifndef HUNCH_RUNTIME_KERNELS_X86_INTRINSICS_H
#define HUNCH_RUNTIME_KERNELS_X86_INTRINSICS_H

#include <immintrin.h>

#include "core/simd.h"

// Loops with this unroll fully in each caller, so that arrays of vectors become registers.
#define HN_UNROLL _Pragma("GCC unroll 24")

// sum += a . b, with vpdpbusd or vpdpwssd.
#define HN_DOT_512(name, sum, a, b) __asm__("vp" #name " %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))
#define HN_DOT_256(name, sum, a, b)                                                                \
    __asm__("%{vex%} vp" #name " %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b))

// Ends the compiler's knowledge of a vector, so that its later uses do not shape the loop before.
#define HN_SETTLE(x) __asm__ volatile("" : "+v"(x))

// sum += x
#define HN_ADD_256(sum, x) __asm__("vpaddd %1, %0, %0" : "+x"(sum) : "x"(x))

#endif
