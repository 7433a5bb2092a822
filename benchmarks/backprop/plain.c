/* Back-propagation as a careful C programmer would write it: dense rows, no aliasing, sizes
   given at run time, and the vectorising left to the compiler. `real` is given with -D. */
#include <string.h>
#include <tgmath.h>

#define NET_LIMIT ((real)15.935773)

typedef struct {
    long first_sender, nsenders, first_unit, nunits, passes_error_back;
    /* Each holds a matrix of receivers by senders, then the biases. */
    real *weight, *dweight, *wed;
} Layer;

typedef struct {
    long nlayers, ninputs, ncontext, copied_layer, nsequences, nsteps, norders;
    long learns, batch, cross_entropy;
    double lrate, momentum, wdecay, mu, clearval;
    Layer *layers;
    real *inputs, *targets, *activation, *delta;
    long *orders;
} Network;

static inline void forward(long n, long m, const real *restrict w, const real *restrict x,
                           real *restrict a) {
    const real *bias = w + n * m;
    for (long i = 0; i < n; i++) {
        real sum = bias[i];
        for (long j = 0; j < m; j++) sum += w[i * m + j] * x[j];
        a[i] = sum > NET_LIMIT ? NET_LIMIT : sum < -NET_LIMIT ? -NET_LIMIT : sum;
    }
    for (long i = 0; i < n; i++) a[i] = 1 / (1 + exp(-a[i]));
}

static inline void backward(long n, long m, const real *restrict w, const real *restrict delta,
                            const real *restrict x, real *restrict back) {
    for (long j = 0; j < m; j++) back[j] = delta[0] * w[j];
    for (long i = 1; i < n; i++)
        for (long j = 0; j < m; j++) back[j] += delta[i] * w[i * m + j];
    for (long j = 0; j < m; j++) back[j] *= x[j] * (1 - x[j]);
}

static inline void change(long m, real *restrict w, real *restrict dw, const real *restrict x,
                          real scale, real momentum, real wdecay) {
    if (wdecay != 0)
        for (long j = 0; j < m; j++) w[j] += dw[j] = scale * x[j] - wdecay * w[j] + momentum * dw[j];
    else
        for (long j = 0; j < m; j++) w[j] += dw[j] = scale * x[j] + momentum * dw[j];
}

static inline void accumulate(long n, long m, real *restrict wed, const real *restrict delta,
                              const real *restrict x) {
    for (long i = 0; i < n; i++) {
        for (long j = 0; j < m; j++) wed[i * m + j] += delta[i] * x[j];
        wed[n * m + i] += delta[i];
    }
}

static inline real present(const Network *restrict net, long pattern, int is_first) {
    real *a = net->activation, *context = a + net->ninputs;
    const Layer *layers = net->layers, *top = layers + net->nlayers - 1;
    const real *copied = a + layers[net->copied_layer].first_unit;
    const real *target = net->targets + pattern * top->nunits;
    const real lrate = net->lrate, momentum = net->momentum, wdecay = net->wdecay, mu = net->mu;

    memcpy(a, net->inputs + pattern * net->ninputs, net->ninputs * sizeof *a);
    if (is_first)
        for (long j = 0; j < net->ncontext; j++) context[j] = net->clearval;
    else
        for (long j = 0; j < net->ncontext; j++) context[j] = copied[j] + mu * context[j];
    for (const Layer *l = layers; l <= top; l++)
        forward(l->nunits, l->nsenders, l->weight, a + l->first_sender, a + l->first_unit);

    real pss = 0, *restrict delta = net->delta;
    for (long i = 0; i < top->nunits; i++) {
        real out = a[top->first_unit + i], error = target[i] < 0 ? 0 : target[i] - out;
        pss += error * error;
        delta[top->first_unit + i] = net->cross_entropy ? error : error * out * (1 - out);
    }
    if (!net->learns) return pss;

    for (const Layer *l = top; l >= layers; l--) {
        const long n = l->nunits, m = l->nsenders;
        const real *x = a + l->first_sender, *d = delta + l->first_unit;
        if (l->passes_error_back) backward(n, m, l->weight, d, x, delta + l->first_sender);
        if (net->batch) {
            accumulate(n, m, l->wed, d, x);
            continue;
        }
        for (long i = 0; i < n; i++)
            change(m, l->weight + i * m, l->dweight + i * m, x, lrate * d[i], momentum, wdecay);
        change(n, l->weight + n * m, l->dweight + n * m, d, lrate, momentum, wdecay);
    }
    return pss;
}

double run(const Network *net, long epochs) {
    double tss = 0;
    for (long epoch = 0; epoch < epochs; epoch++) {
        const long *order = net->orders + epoch % net->norders * net->nsequences;
        tss = 0;
        for (long s = 0; s < net->nsequences; s++)
            for (long t = 0; t < net->nsteps; t++)
                tss += present(net, order[s] * net->nsteps + t, t == 0);
        if (!net->learns || !net->batch) continue;
        for (Layer *l = net->layers; l < net->layers + net->nlayers; l++) {
            long size = l->nunits * (l->nsenders + 1);
            change(size, l->weight, l->dweight, l->wed, net->lrate, net->momentum, net->wdecay);
            memset(l->wed, 0, size * sizeof *l->wed);
        }
    }
    return tss;
}
