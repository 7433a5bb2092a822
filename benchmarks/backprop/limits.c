/* The fastest that one core can multiply and add, and pass over an array. `real` is given
   with -D. */
#if defined(__AVX512F__)
#define BYTES 64
#elif defined(__AVX__)
#define BYTES 32
#else
#define BYTES 16
#endif
#define LANES (long)(BYTES / sizeof(real))
#define CHAINS 12 /* enough independent sums to hide the latency of each */

typedef real Vector __attribute__((vector_size(BYTES)));

/* Returns the number of multiply-adds done. */
long multiply_add(long repeats, Vector *data) {
    Vector sums[CHAINS], scale = data[CHAINS], shift = data[CHAINS + 1];
    for (int k = 0; k < CHAINS; k++) sums[k] = data[k];
    for (long r = 0; r < 1000 * repeats; r++)
        for (int k = 0; k < CHAINS; k++) sums[k] = sums[k] * scale + shift;
    for (int k = 0; k < CHAINS; k++) data[k] = sums[k];
    return 1000 * repeats * CHAINS * LANES;
}

void read_all(long repeats, long count, Vector *data) {
    Vector sums[8] = {0};
    for (long r = 0; r < repeats; r++)
        for (long i = 0; i + 8 <= count / LANES; i += 8)
            for (int k = 0; k < 8; k++) sums[k] += data[i + k];
    for (int k = 0; k < 8; k++) data[k] = sums[k];
}

void rewrite_all(long repeats, long count, Vector *data) {
    for (long r = 0; r < repeats; r++) {
        for (long i = 0; i < count / LANES; i++) data[i] = 1 - data[i];
        __asm__ volatile("" ::: "memory"); /* or the compiler would merge the passes */
    }
}
