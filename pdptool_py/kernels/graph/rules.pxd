# The arithmetic of back-propagation, a vector at a time. Every loop is built from these.

from libc.math cimport log

from pdptool_py.kernels.common.patterns cimport Rows, Step, one_hot
from pdptool_py.kernels.common.vector cimport (
    LANES, at_least, at_most, lane, lane_numbers, load, low_bits_as_exponent, magnitude, size,
    splat, total, vec, where_equal, where_less,
)

cdef struct Rules:
    double tmax
    double errmargin
    double mu
    double first_context
    double momentum
    double wdecay
    bint cross_entropy
    bint resets  # the context, at the start of each sequence

cdef struct Score:
    # Cross-entropy is `linear - log(product)`, which needs a logarithm only now and then.
    vec squares
    vec linear
    vec product
    size factors

cdef enum:
    MOST_FACTORS = 960 // LANES  # each is at least 1/2, and their product must not underflow


cdef inline vec clipped(vec netinput) noexcept nogil:
    return at_least(splat(-15.935773), at_most(splat(15.935773), netinput))


cdef inline vec logistic(vec x) noexcept nogil:
    """1 / (1 + exp(-x)) for |x| < 700.

    exp(-x) is 2^k exp(r), and exp(r) is the Pade approximant (even + odd) / (even - odd),
    good to 1e-15. The two fractions then share one division.
    """
    cdef vec rounder = splat(6755399441056767.0)  # 1.5 * 2^52 + 1023, the exponent's bias
    cdef vec rounded = rounder - x * splat(1.4426950408889634)
    cdef vec r = (rounder - rounded) * splat(0.6931471805599453) - x
    cdef vec r2 = r * r
    cdef vec even = (splat(30) * r2 + splat(3360)) * r2 + splat(30240)
    cdef vec odd_over_r = (r2 + splat(420)) * r2 + splat(15120)
    cdef vec below = even - r * odd_over_r
    return below / (below + low_bits_as_exponent(rounded) * (even + r * odd_over_r))


cdef inline vec slope(vec activation) noexcept nogil:
    return activation - activation * activation


cdef inline vec next_context(vec sender, vec context, const Rules* rules) noexcept nogil:
    return sender + splat(rules.mu) * context


cdef inline vec softened(vec target, const Rules* rules) noexcept nogil:
    cdef vec low = where_equal(target, splat(0), splat(1 - rules.tmax), target)
    return where_equal(target, splat(1), splat(rules.tmax), low)


cdef inline vec target_of(
    const Rows* targets, const Step* step, size column, size nunits, const Rules* rules
) noexcept nogil:
    """The targets from `column` on. Lanes past the first `nunits` are don't-care."""
    cdef vec target
    if targets.dense != NULL:
        target = softened(load(targets.dense + step.row * targets.width + column), rules)
    elif step.has_target:
        target = one_hot(targets.symbols[step.row] - column, rules.tmax, 1 - rules.tmax)
    else:
        target = splat(-1)
    if nunits < LANES:
        target = where_less(lane_numbers(), splat(nunits), target, splat(-1))
    return target


cdef inline vec where_cared(vec target, vec yes, vec no) noexcept nogil:
    # A negative or NaN target is don't-care. Denormals count as zero here.
    return where_less(splat(-2.2250738585072014e-308), target, yes, no)


cdef inline vec score_output(
    vec x, vec activation, vec target, const Rules* rules, Score* score
) noexcept nogil:
    """An output's error, which is also scored. `x` is its clipped net input."""
    cdef vec zero = splat(0), one = splat(1)
    cdef vec error = where_cared(target, target - activation, zero)
    if rules.errmargin > 0:
        error = where_less(magnitude(error), splat(rules.errmargin), zero, error)
    score.squares = score.squares + error * error
    score.linear = score.linear + where_cared(target, at_least(zero, x) - target * x, zero)
    score.product = score.product * where_cared(target, at_least(one - activation, activation), one)
    return error


cdef inline vec output_delta(vec error, vec activation, const Rules* rules) noexcept nogil:
    return error if rules.cross_entropy else error * slope(activation)


cdef inline void clear_score(Score* score) noexcept nogil:
    score.squares, score.linear, score.product, score.factors = splat(0), splat(0), splat(1), 0


cdef inline double log_of_product(vec factors) noexcept nogil:
    cdef double product = 1
    cdef int i
    for i in range(LANES):
        product *= lane(factors, i)
    return log(product)


cdef inline void count_factors(Score* score, size judged) noexcept nogil:
    """Call after judging up to four vectors."""
    score.factors += judged
    if score.factors >= MOST_FACTORS:
        score.linear = score.linear - splat(log_of_product(score.product) / LANES)
        score.product, score.factors = splat(1), 0


cdef inline void flush_score(Score* score, double* squares, double* entropy) noexcept nogil:
    squares[0] += total(score.squares)
    entropy[0] += total(score.linear) - log_of_product(score.product)
    clear_score(score)


cdef inline vec next_change(
    vec weight, vec change, vec sender, vec delta, vec momentum, vec wdecay, bint decays
) noexcept nogil:
    """The new dweight, where `sender * delta` is lrate times wed."""
    change = momentum * change
    if decays:
        change = change - wdecay * weight
    return change + sender * delta
