# The engine of cl, competitive learning.
#
# With x the inputs, s = x / sum(x), and r a unit's own learning rate, the rule is
#     w = (1 - r) w + r s.
# A unit's weights are stored as `scale * v`, so that a pattern reads only its active inputs:
#     scale = (1 - r) scale,    v = v + r s / scale.
# pss is |s|^2 - 2 s.w + |w|^2, where s.w is the net input over sum(x), and |w|^2 is kept too.

from libc.math cimport INFINITY, exp

from pdptool_py.kernels.common.inlining cimport with_width
from pdptool_py.kernels.common.memory cimport allocate, checked, new_reals
from pdptool_py.kernels.common.patterns cimport Corpus, Rows, Step, one_hot
from pdptool_py.kernels.common.place cimport TRAIN
from pdptool_py.kernels.common.vector cimport LANES, fill, load, real, size, splat, store, vec
from pdptool_py.kernels.graph.graph cimport (
    INPUT, PANEL, Graph, Link, Matrix, Pool, Units, panel_width,
)
from pdptool_py.kernels.graph.layout cimport width_of
from pdptool_py.kernels.graph.pools cimport silence
from pdptool_py.kernels.graph.product cimport Sheet, from_vector, panel_in, row_of
from pdptool_py.kernels.single_layer.senders cimport (
    Senders, change_weights, senders_of, sum_weights,
)

cdef struct Cluster:
    const Graph* graph
    const Pool* pool
    const Link* link
    real* scales
    real* lengths  # |w|^2 of each rival
    real least_scale  # no scale is smaller
    const double* positions  # an x and a y for each rival
    size winner  # -1 if all the rivals are silenced

cdef struct Shares:
    Senders senders
    real share  # 1 / sum(x)
    real squares  # |s|^2
    const real* netinput


cdef inline Sheet weights_of(const Cluster* cluster, size vector) noexcept nogil:
    """From this vector of rivals to the end of its panel."""
    cdef size first = <size_t>vector // PANEL * PANEL
    return from_vector(panel_in(cluster.graph.weight, cluster.link.matrix, first), vector - first)


cdef void apply_scales(Cluster* cluster) noexcept nogil:
    """Multiply the stored weights by their scales, which become 1."""
    cdef const Matrix* matrix = cluster.link.matrix
    cdef Sheet weights
    cdef vec scale, length, weight
    cdef size vector, sender
    for vector in range(matrix.vectors):
        weights = weights_of(cluster, vector)
        scale, length = load(cluster.scales + vector * LANES), splat(0)
        for sender in range(matrix.senders):
            weight = scale * load(row_of(weights, sender))
            length = length + weight * weight
            store(row_of(weights, sender), weight)
        store(cluster.scales + vector * LANES, splat(1))
        store(cluster.lengths + vector * LANES, length)
    cluster.least_scale = 1


cdef inline void match_panel(
    const Cluster* cluster, Senders senders, real* netinput, size first, size width
) noexcept nogil:
    cdef vec[PANEL] sums
    cdef size j
    for j in range(width):
        sums[j] = splat(0)
    sum_weights(sums, weights_of(cluster, first), senders, width)
    for j in range(first, first + width):
        store(netinput + j * LANES, sums[j - first] * load(cluster.scales + j * LANES))


cdef inline void find_winner(
    Cluster* cluster, Senders senders, real* netinput, size vectors
) noexcept nogil:
    cdef const real* alive = cluster.pool.alive
    cdef size first, rival
    cdef real best
    for first from 0 <= first < vectors by PANEL:
        with_width(panel_width(vectors, first), match_panel, cluster, senders, netinput, first)
    cluster.winner, best = -1, -INFINITY
    for rival in range(cluster.pool.nunits):
        if netinput[rival] > best and (alive == NULL or alive[rival] != 0):
            cluster.winner, best = rival, netinput[rival]


cdef void activate_rivals(const Cluster* cluster, real* activation, real lrange) noexcept nogil:
    """1 for the winner, and exp(-d^2 / (2 lrange^2)) for a rival at a distance d from it."""
    cdef const double* centre = cluster.positions + 2 * cluster.winner
    cdef double x, y
    cdef size rival
    fill(activation, cluster.pool.vectors, 0)
    if cluster.winner < 0:
        return
    if lrange > 0:
        for rival in range(cluster.pool.nunits):
            x = (cluster.positions[2 * rival] - centre[0]) / lrange
            y = (cluster.positions[2 * rival + 1] - centre[1]) / lrange
            activation[rival] = exp(-(x * x + y * y) / 2)
        silence(cluster.pool, activation, 0, cluster.pool.vectors)
    activation[cluster.winner] = 1


cdef inline void shrink_rivals(Cluster* cluster, size vector, vec rate) noexcept nogil:
    cdef size at = vector * LANES
    cdef vec kept = splat(1) - rate
    store(cluster.scales + at, kept * load(cluster.scales + at))
    store(cluster.lengths + at, kept * kept * load(cluster.lengths + at))


cdef inline void guard_scales(Cluster* cluster, real lrate) noexcept nogil:
    """Call after shrinking. A scale is about to be divided by, so it must be far from 0."""
    cluster.least_scale *= 1 - lrate
    if cluster.least_scale < 1e-100:
        apply_scales(cluster)


cdef inline void add_shares(
    const Cluster* cluster, const Shares* shares, size vector, vec rate
) noexcept nogil:
    cdef size at = vector * LANES
    cdef vec gain = rate * splat(shares.share), change = gain / load(cluster.scales + at)
    cdef vec cross = splat(2) * (splat(1) - rate) * gain * load(shares.netinput + at)
    store(
        cluster.lengths + at,
        load(cluster.lengths + at) + cross + rate * rate * splat(shares.squares),
    )
    change_weights(
        cluster.graph, cluster.link.matrix, weights_of(cluster, vector), shares.senders, &change, 1
    )


cdef void move_neighbourhood(
    Cluster* cluster, const Shares* shares, real* activation, real lrate, real lrange
) noexcept nogil:
    cdef size vector, vectors = cluster.pool.vectors
    activate_rivals(cluster, activation, lrange)
    for vector in range(vectors):
        shrink_rivals(cluster, vector, splat(lrate) * load(activation + vector * LANES))
    guard_scales(cluster, lrate)
    for vector in range(vectors):
        add_shares(cluster, shares, vector, splat(lrate) * load(activation + vector * LANES))


cdef inline real compete(
    Cluster* cluster, Senders senders, const Units* units, real lrate, real lrange, size vectors
) noexcept nogil:
    """Present one pattern and learn from it. Gives its pss."""
    cdef real* netinput = units.netinput + cluster.pool.start
    cdef real amount = 0, squares = 0
    cdef size i, vector
    cdef vec rate
    find_winner(cluster, senders, netinput, vectors)
    for i in range(senders.count):
        amount += senders.values[i]
        squares += senders.values[i] * senders.values[i]
    if not amount > 0 or cluster.winner < 0:
        return 0
    cdef real share = 1 / amount
    cdef Shares shares = Shares(senders, share, squares * share * share, netinput)
    cdef real pss = (
        shares.squares - 2 * netinput[cluster.winner] * share + cluster.lengths[cluster.winner]
    )
    if lrate != 0 and lrange > 0:
        move_neighbourhood(cluster, &shares, units.activation + cluster.pool.start, lrate, lrange)
    elif lrate != 0:
        vector = 0 if vectors == 1 else <size_t>cluster.winner // LANES
        rate = one_hot(cluster.winner - vector * LANES, lrate, 0)
        shrink_rivals(cluster, vector, rate)
        guard_scales(cluster, lrate)
        add_shares(cluster, &shares, vector, rate)
    if lrate != 0 and cluster.link.matrix.has_cuts:
        apply_scales(cluster)  # |w|^2 as updated would count the cut links
    return max(0.0, pss)


cdef class Competition(SingleLayer):
    cdef Cluster* clusters
    cdef size nclusters
    cdef real last_pss
    cdef real lrange
    cdef list positions

    def __cinit__(self, *_):
        cdef const Graph* graph = &self.graph
        cdef const Pool* pool
        cdef Cluster* cluster
        cdef size i
        self.clusters = <Cluster*>allocate(self.arena, graph.ncomputed, sizeof(Cluster))
        for i in range(graph.ncomputed):
            pool, cluster = graph.computed[i], &self.clusters[self.nclusters]
            if pool.first_link < pool.end_link:
                cluster[0] = Cluster(
                    graph, pool, &graph.links[pool.first_link],
                    new_reals(self.arena, pool.vectors * LANES),
                    new_reals(self.arena, pool.vectors * LANES), 1, NULL, 0,
                )
                fill(cluster.scales, pool.vectors, 1)
                self.nclusters += 1

    def set_map(self, real lrange, positions):
        """`positions` has an entry for each pool, which is read only if `lrange` is over 0."""
        cdef Cluster* cluster
        cdef size i
        self.check_idle()
        self.lrange, self.positions = 0, list(positions)
        if lrange > 0:
            for i in range(self.nclusters):
                cluster = &self.clusters[i]
                cluster.positions = <const double*>checked(
                    self.positions[cluster.pool - self.graph.pools], b"d", 2 * cluster.pool.nunits
                )
            self.lrange = lrange

    cdef int check_patterns(self, Corpus* corpus) except -1:
        if corpus.inputs.width != width_of(&self.graph, INPUT):
            raise ValueError("the patterns do not fit the network")
        return 0

    def write_matrix(self, str name, size index, values):
        cdef size i
        GraphEngine.write_matrix(self, name, index, values)
        for i in range(self.nclusters):
            if self.clusters[i].link.matrix == &self.graph.matrices[index]:
                apply_scales(&self.clusters[i])

    cdef void run_steps(self, int process, const Step* tape, size count) noexcept nogil:
        cdef Rows rows = self.graph.corpus.inputs
        cdef Units units = self.graph.units[0]
        cdef Cluster* cluster
        cdef real lrate, pss = 0, tss = 0
        cdef Senders senders
        cdef size i, t
        self.last_inputs, self.last_step = &self.graph.corpus.inputs, tape[count - 1]
        self.last_pss = 0
        for i in range(self.nclusters):
            cluster = &self.clusters[i]
            lrate = cluster.link.matrix.lrate if process == TRAIN and self.learns else 0
            for t in range(count):
                senders = senders_of(cluster.link.sender, &rows, &tape[t], self.room)
                if cluster.pool.vectors == 1:
                    pss = compete(cluster, senders, &units, lrate, self.lrange, 1)
                else:
                    pss = compete(
                        cluster, senders, &units, lrate, self.lrange, cluster.pool.vectors
                    )
                tss += pss
            self.last_pss += pss
        self.processes[process].place.tss += tss

    cdef void finish_updates(self, int process, bint pass_ended) noexcept nogil:
        cdef size i
        if process == TRAIN:
            for i in range(self.nclusters):
                apply_scales(&self.clusters[i])

    cdef void measure(self, int process) noexcept nogil:
        cdef const Cluster* cluster
        cdef size i
        for i in range(self.nclusters):
            cluster = &self.clusters[i]
            activate_rivals(cluster, self.graph.units.activation + cluster.pool.start, self.lrange)
        self.processes[process].place.pss = self.last_pss
