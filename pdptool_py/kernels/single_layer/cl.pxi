# The engine of cl, competitive learning.
#
# Learning shrinks all of the winner's weights, but adds only to those from active inputs. So
# during an epoch a unit's weights are its stored ones times a scale, and a pattern costs no more
# than its active inputs.

from libc.math cimport fabs

from pdptool_py.kernels.common.inlining cimport with_width
from pdptool_py.kernels.common.memory cimport allocate, new_reals
from pdptool_py.kernels.common.patterns cimport Corpus, Rows, Step, one_hot
from pdptool_py.kernels.common.place cimport TRAIN
from pdptool_py.kernels.common.vector cimport LANES, fill, load, real, size, splat, store, vec
from pdptool_py.kernels.graph.graph cimport (
    INPUT, PANEL, Graph, Link, Matrix, Pool, panel_start, panel_width,
)
from pdptool_py.kernels.graph.layout cimport width_of
from pdptool_py.kernels.single_layer.senders cimport Senders, is_among, scan_senders, senders_of

cdef struct Cluster:
    const Pool* pool
    const Link* link
    real* weight  # all the graph's
    real* scales
    real* lengths  # of each rival's weights, squared
    size winner


cdef void apply_scales(const Cluster* cluster) noexcept nogil:
    cdef const Matrix* matrix = cluster.link.matrix
    cdef real* weights
    cdef vec scale, length, weight
    cdef size vector, first, sender, stride
    for vector in range(matrix.vectors):
        first = vector - vector % PANEL
        weights = cluster.weight + panel_start(matrix, first) + (vector - first) * LANES
        stride = panel_width(matrix.vectors, first) * LANES
        scale, length = load(cluster.scales + vector * LANES), splat(0)
        for sender in range(matrix.senders):
            weight = scale * load(weights + sender * stride)
            length = length + weight * weight
            store(weights + sender * stride, weight)
        store(cluster.scales + vector * LANES, splat(1))
        store(cluster.lengths + vector * LANES, length)


cdef inline void match_panel(
    const Cluster* cluster, Senders senders, real* netinput, size first, size width
) noexcept nogil:
    cdef vec[PANEL] sums
    cdef size j
    for j in range(width):
        sums[j] = splat(0)
    scan_senders(
        cluster.weight + panel_start(cluster.link.matrix, first), width, senders, sums, width, True
    )
    for j in range(first, first + width):
        store(netinput + j * LANES, sums[j - first] * load(cluster.scales + j * LANES))


cdef inline void find_winner(
    Cluster* cluster, Senders senders, real* netinput, size vectors
) noexcept nogil:
    cdef size first, rival
    cdef real best
    for first from 0 <= first < vectors by PANEL:
        with_width(panel_width(vectors, first), match_panel, cluster, senders, netinput, first)
    cluster.winner, best = 0, netinput[0]
    for rival in range(1, cluster.pool.nunits):
        if netinput[rival] > best:
            cluster.winner, best = rival, netinput[rival]


cdef inline void move_winner(
    const Cluster* cluster, Senders senders, real kept, real gained, size vectors
) noexcept nogil:
    """Make the winner's weights `kept` times themselves plus `gained` times the inputs."""
    cdef size vector = <size_t>cluster.winner // LANES, place = <size_t>cluster.winner % LANES
    cdef size first = <size_t>vector // PANEL * PANEL
    cdef real* scales = cluster.scales + vector * LANES
    store(scales, one_hot(place, kept, 1) * load(scales))
    if not 1e-100 < fabs(scales[place]) < 1e100:
        apply_scales(cluster)
    cdef vec change = one_hot(place, gained / scales[place], 0)
    scan_senders(
        cluster.weight + panel_start(cluster.link.matrix, first) + (vector - first) * LANES,
        panel_width(vectors, first), senders, &change, 1, False,
    )


cdef inline real compete(
    Cluster* cluster, Senders senders, real* netinput, real lrate, size vectors
) noexcept nogil:
    """Move the winner towards the inputs' shares. Gives the squared distance between them."""
    cdef real amount = 0, squares = 0, kept = 1 - lrate
    cdef size i
    find_winner(cluster, senders, netinput, vectors)
    for i in range(senders.count):
        if senders.columns == NULL or is_among(&senders, i):
            amount += senders.values[i]
            squares += senders.values[i] * senders.values[i]
    if not amount > 0:
        return 0
    cdef real share = 1 / amount, length = cluster.lengths[cluster.winner]
    cdef real match = netinput[cluster.winner] * share
    squares *= share * share
    if lrate != 0:
        move_winner(cluster, senders, kept, lrate * share, vectors)
        cluster.lengths[cluster.winner] = (
            kept * kept * length + 2 * kept * lrate * match + lrate * lrate * squares
        )
    return max(0.0, squares - 2 * match + length)


cdef class Competition(SingleLayer):
    cdef Cluster* clusters
    cdef size nclusters
    cdef real last_distance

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
                    pool, &graph.links[pool.first_link], graph.weight,
                    new_reals(self.arena, pool.vectors * LANES),
                    new_reals(self.arena, pool.vectors * LANES), 0,
                )
                fill(cluster.scales, pool.vectors, 1)
                self.nclusters += 1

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
        cdef Cluster* cluster
        cdef real* netinput
        cdef real lrate, distance = 0, distances = 0
        cdef Senders senders
        cdef size i, t
        self.last_inputs, self.last_step = &self.graph.corpus.inputs, tape[count - 1]
        self.last_distance = 0
        for i in range(self.nclusters):
            cluster = &self.clusters[i]
            netinput = self.graph.units.netinput + cluster.pool.start
            lrate = cluster.link.matrix.lrate if process == TRAIN and self.learns else 0
            for t in range(count):
                senders = senders_of(cluster.link.sender, &rows, &tape[t])
                if cluster.pool.vectors == 1:
                    distance = compete(cluster, senders, netinput, lrate, 1)
                else:
                    distance = compete(cluster, senders, netinput, lrate, cluster.pool.vectors)
                distances += distance
            self.last_distance += distance
        self.processes[process].place.tss += distances

    cdef void finish_updates(self, int process, bint pass_ended) noexcept nogil:
        cdef size i
        for i in range(self.nclusters if process == TRAIN else 0):
            apply_scales(&self.clusters[i])

    cdef void measure(self, int process) noexcept nogil:
        cdef real* activation
        cdef size i
        for i in range(self.nclusters):
            activation = self.graph.units.activation + self.clusters[i].pool.start
            fill(activation, self.clusters[i].pool.vectors, 0)
            activation[self.clusters[i].winner] = 1
        self.processes[process].place.pss = self.last_distance
