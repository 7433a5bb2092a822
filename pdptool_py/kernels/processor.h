/* What differs between processors: which builds they can run, and how to flush denormals.

   Idle momentum decays into denormals, which some processors take 100 times longer over.
   flush_denormals makes this thread treat them as zero, and returns the state to restore. */
#ifndef PDP_PROCESSOR_H
#define PDP_PROCESSOR_H

#include <stdint.h>

#if defined(__x86_64__)

#include <cpuid.h>
#include <immintrin.h>
#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

/* These ask the processor itself. __builtin_cpu_supports needs start-up code that some
   linkers leave out, and then it finds nothing. */
static inline int has_features(unsigned leaf, unsigned in_ebx, unsigned in_ecx) {
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx) && (ebx & in_ebx) == in_ebx
        && (ecx & in_ecx) == in_ecx;
}

/* Bits of XCR0, in which the system says which registers it saves when it switches threads. */
enum { YMM_REGISTERS = 0x06, ZMM_REGISTERS = 0xe6 };

static inline int system_saves(unsigned registers) {
    unsigned saved, high;
    if (!has_features(1, 0, bit_OSXSAVE)) return 0;
#ifdef __APPLE__
    /* macOS sets the ZMM bits only after a thread's first AVX-512 instruction. */
    if (registers == ZMM_REGISTERS) {
        size_t length = sizeof saved;
        return sysctlbyname("hw.optional.avx512f", &saved, &length, NULL, 0) == 0 && saved;
    }
#endif
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(high) : "c"(0));
    return (saved & registers) == registers;
}

static inline int has_avx2(void) {
    return has_features(1, 0, bit_AVX | bit_FMA) && has_features(7, bit_AVX2, 0)
        && system_saves(YMM_REGISTERS);
}

static inline int has_avx512(void) {
    return has_avx2() && has_features(7, bit_AVX512F | bit_AVX512DQ | bit_AVX512VL, 0)
        && system_saves(ZMM_REGISTERS);
}

#define restore_denormals _mm_setcsr

static inline unsigned flush_denormals(void) {
    unsigned saved = _mm_getcsr();
    _mm_setcsr(saved | 0x8040); /* flush to zero, and denormals are zero */
    return saved;
}

#else

#define has_avx2() 0
#define has_avx512() 0

#if defined(__aarch64__)

static inline void restore_denormals(uint64_t saved) {
    __asm__ volatile("msr fpcr, %0" : : "r"(saved) : "memory");
}

static inline unsigned flush_denormals(void) {
    uint64_t saved; /* its upper half is always zero */
    __asm__ volatile("mrs %0, fpcr" : "=r"(saved));
    restore_denormals(saved | 1 << 24); /* FZ, for operands and results */
    return saved;
}

#else

#define flush_denormals() 0u
#define restore_denormals(saved) ((void)(saved))

#endif
#endif
#endif
